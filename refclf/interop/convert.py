"""`from_sklearn`: train there, predict here."""

from __future__ import annotations

from itertools import chain
from math import exp, fsum, inf, isfinite, log, log1p, pi
from typing import Any

from ..errors import InputError, NotFittedError
from ..estimators.base import Estimator
from ..estimators.fitted import Preprocessing
from ..estimators.imported import AnyPredictor, ImportedModel
from ..estimators.pipeline import assemble_pipeline
from ..formats.libsvm import LibsvmArrays
from ..inputs.encoder import Encoder
from ..inputs.rows import as_rows
from ..inputs.schema import Schema
from ..predictors.densities import Counted, Density, Gaussian, Generative
from ..predictors.kernels import KERNELS_BY_NAME
from ..predictors.one_vs_one import OneVsOne, Sigmoid, pairs
from ..predictors.scores import LinearScores
from ..predictors.vectors import subtract
from ..solvers.densities import independent_gaussians
from ..textbook.hyperplane import Hyperplane

_LOGISTIC = "LogisticRegression", "LogisticRegressionCV"
_LINEAR = (
    *_LOGISTIC,
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "Perceptron",
    "SGDClassifier",
    "PassiveAggressiveClassifier",
    "RidgeClassifier",
    "RidgeClassifierCV",
)
_SVCS = "SVC", "NuSVC"
_COUNTED = "BernoulliNB", "MultinomialNB"
_CLASSIFIERS = *_SVCS, *_LINEAR, "GaussianNB", *_COUNTED, "QuadraticDiscriminantAnalysis"
_SEARCHES = "GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"


def from_sklearn(fitted: Any) -> Estimator:
    """Return a refclf model that predicts as a scikit-learn classifier does, to save or export.

    Args:
        fitted: A fitted classifier of a kind that refclf has. It may come after `StandardScaler` or
            `MinMaxScaler` in a pipeline, and be inside a search or a `CalibratedClassifierCV`. Any
            other is refused by name.
    """
    steps = _steps(fitted) or [None]
    sigmoid = steps.pop() if isinstance(steps[-1], Sigmoid) else None
    *scalers, last = steps
    if _kind(last) not in _CLASSIFIERS:
        raise _refusal(
            type(last).__name__, f"only scikit-learn's own {', '.join(_CLASSIFIERS)} can"
        )
    if not hasattr(last, "classes_"):
        raise NotFittedError(f"this {_kind(last)} is not fitted yet; call fit first")
    if callable(getattr(last, "kernel", None)):
        raise _refusal(
            "an SVC with a callable kernel", "the kernel must be 'linear', 'poly' or 'rbf'"
        )
    names = getattr([*scalers, last][0], "feature_names_in_", None)
    columns = None if names is None else names.tolist()
    schema = Schema(last.classes_.tolist(), None, int(last.n_features_in_), columns)
    if any(map(_is_single, steps)):
        raise _refusal(f"a {_kind(last)} fitted in float32", "fit it on X.astype(float)")
    predictor = _calibrated(last, sigmoid) if sigmoid else _model(last)
    model = ImportedModel.of(
        predictor, schema, f"scikit-learn's {'calibrated ' * bool(sigmoid)}{_kind(last)}"
    )
    if not scalers:
        return model
    if _kind(last) == "BernoulliNB" and last.binarize is not None:
        raise _refusal(
            "a scaler before BernoulliNB", "rounding would decide what counts as present"
        )
    centre, spread = [0.0] * schema.width, [1.0] * schema.width
    for scaler in scalers:
        for j, (c, s) in enumerate(_scaling(scaler)):
            centre[j], spread[j] = centre[j] + c * spread[j], spread[j] * s
    scale = "standard" if _kind(scalers[-1]) == "StandardScaler" else "minmax"
    return assemble_pipeline(
        model, Preprocessing(scale, schema, Encoder([None] * schema.width, centre, spread))
    )


def _kind(thing: Any) -> str | None:
    """The name of its class, if that is scikit-learn's own. A subclass may predict otherwise."""
    return type(thing).__name__ if type(thing).__module__.startswith("sklearn.") else None


def _steps(fitted: Any) -> list[Any]:
    """What a row passes through: any scalers, the classifier, and any calibrating sigmoid."""
    kind = _kind(fitted)
    if kind == "Pipeline":
        steps = (step for _, step in fitted.steps if step not in (None, "passthrough"))
        return [inner for step in steps for inner in _steps(step)]
    if kind == "FrozenEstimator":
        return _steps(fitted.estimator)
    if kind in _SEARCHES and not fitted.refit:
        raise _refusal(f"a {kind} with refit=False", "it keeps no best estimator")
    if kind not in (*_SEARCHES, "CalibratedClassifierCV"):
        return [fitted]
    if not hasattr(fitted, "classes_"):
        raise NotFittedError(f"this {kind} is not fitted yet; call fit first")
    if kind in _SEARCHES:
        return _steps(fitted.best_estimator_)
    calibrated, *others = fitted.calibrated_classifiers_
    if others:
        raise _refusal(f"a {kind} with {len(others) + 1} estimators", "fit it with ensemble=False")
    if fitted.method != "sigmoid":
        raise _refusal(f"a {kind} with method={fitted.method!r}", "fit it with method='sigmoid'")
    if len(fitted.classes_) > 2:
        reason = "it calibrates each class against the rest, and refclf calibrates pairs"
        raise _refusal(f"a {kind} of more than two classes", reason)
    (sigmoid,) = calibrated.calibrators
    return [*_steps(calibrated.estimator), Sigmoid(-float(sigmoid.a_), -float(sigmoid.b_))]


def _calibrated(fitted: Any, sigmoid: Sigmoid) -> OneVsOne:
    inner = _model(fitted, needs_probabilities=False)
    if isinstance(inner, Generative):
        raise _refusal(f"a calibrated {_kind(fitted)}", "only an SVC or a linear model can")
    return OneVsOne([*inner.machines], [0, 1], [sigmoid])


def _is_single(step: Any) -> bool:
    """scikit-learn would then compute in single precision too, and we could not match it."""
    arrays = (value for name, value in vars(step).items() if name != "classes_")
    return any(str(getattr(array, "dtype", "")) in ("float32", "float16") for array in arrays)


def _refusal(what: str, reason: str) -> InputError:
    return InputError(f"{what} cannot be converted faithfully; {reason}")


def _lists(array: Any) -> Any:
    return (array.toarray() if hasattr(array, "toarray") else array).tolist()


def _scaling(scaler: Any) -> list[tuple[float, float]]:
    """The centre and spread of each column."""
    if _kind(scaler) not in ("StandardScaler", "MinMaxScaler"):
        raise _refusal(
            type(scaler).__name__,
            "only StandardScaler and MinMaxScaler can come before the classifier",
        )
    if not hasattr(scaler, "n_features_in_"):
        raise NotFittedError(f"this {_kind(scaler)} is not fitted yet; call fit first")
    if _kind(scaler) == "StandardScaler":
        p = scaler.n_features_in_
        centre = _lists(scaler.mean_) if scaler.with_mean else [0.0] * p
        spread = _lists(scaler.scale_) if scaler.with_std else [1.0] * p
        return list(zip(centre, spread))
    if scaler.clip:
        raise _refusal("MinMaxScaler(clip=True)", "refclf does not clip")
    return [
        (-shift / factor, 1 / factor)
        for shift, factor in zip(_lists(scaler.min_), _lists(scaler.scale_))
    ]


def _linear(fitted: Any, needs_probabilities: bool) -> LinearScores:
    kind, n_classes = _kind(fitted), len(fitted.classes_)
    multi_class, solver = getattr(fitted, "multi_class", ""), getattr(fitted, "solver", "")
    if kind in _LOGISTIC and n_classes > 2 and (multi_class == "ovr" or solver == "liblinear"):
        raise _refusal(f"a one-versus-rest {kind}", "fit the multinomial model")
    if n_classes == 2 and multi_class == "multinomial":
        raise _refusal("multi_class='multinomial' on two classes", "leave that argument out")
    if getattr(getattr(fitted, "_label_binarizer", None), "y_type_", "").startswith("multilabel"):
        raise _refusal(f"a {kind} with several labels a row", "refclf predicts one")
    has_probabilities = hasattr(fitted, "predict_proba")
    if kind == "SGDClassifier" and has_probabilities and needs_probabilities:
        if fitted.loss != "log_loss" or n_classes > 2:
            what = (
                f"the probabilities of an {kind} with loss={fitted.loss!r} on {n_classes} classes"
            )
            raise _refusal(what, "use LogisticRegression, or loss='hinge'")
    coef, b = _lists(fitted.coef_), fitted.intercept_
    coef = coef if isinstance(coef[0], list) else [coef]
    intercepts = _lists(b) if getattr(b, "ndim", 0) else [float(b)] * len(coef)
    if not all(map(isfinite, chain(*coef, intercepts))):
        raise _refusal(f"a {kind} with a prior of zero", "its scores are not finite")
    return LinearScores([Hyperplane(*plane) for plane in zip(coef, intercepts)], has_probabilities)


def _model(fitted: Any, needs_probabilities: bool = True) -> AnyPredictor:
    kind = _kind(fitted)
    if kind in _SVCS:
        return _svc(fitted)
    if kind in _LINEAR:
        return _linear(fitted, needs_probabilities)
    if kind in _COUNTED:
        return _counted(fitted)
    priors = _lists(fitted.class_prior_ if kind == "GaussianNB" else fitted.priors_)
    spreads = [_lists(row) for row in (fitted.var_ if kind == "GaussianNB" else fitted.scalings_)]
    if min(*priors, *map(min, spreads)) <= 0:
        raise _refusal(f"a {kind} with a prior or a variance of zero", "its scores are not finite")
    if kind == "GaussianNB":
        return Generative(
            priors, [independent_gaussians(*pair) for pair in zip(_lists(fitted.theta_), spreads)]
        )
    whiteners = [_lists((R * S**-0.5).T) for R, S in zip(fitted.rotations_, fitted.scalings_)]
    # scikit-learn's scores leave out the normal density's 2 pi.
    determinants = [sum(log(s / (2 * pi)) for s in scalings) for scalings in spreads]
    return Generative(
        priors, [Gaussian(*parts) for parts in zip(_lists(fitted.means_), whiteners, determinants)]
    )


def _counted(fitted: Any) -> Generative:
    priors = [exp(v) for v in _lists(fitted.class_log_prior_)]
    rows = _lists(fitted.feature_log_prob_)
    is_bernoulli = _kind(fitted) == "BernoulliNB"
    if min(priors) <= 0 or not all(-inf < v < (0 if is_bernoulli else 1) for v in chain(*rows)):
        raise _refusal(
            f"a {_kind(fitted)} with a prior or a count of zero", "its scores are not finite"
        )
    if not is_bernoulli:
        return Generative(priors, [Counted(Hyperplane(row, 0.0), None, None) for row in rows])
    threshold = None if fitted.binarize is None else float(fitted.binarize)
    densities: list[Density] = []
    for row in rows:
        absent = [log1p(-exp(v)) for v in row]
        densities.append(Counted(Hyperplane(subtract(row, absent), fsum(absent)), threshold, None))
    return Generative(priors, densities)


def _svc(svc: Any) -> AnyPredictor:
    K, sizes = len(svc.classes_), _lists(svc.n_support_)
    if callable(svc.kernel) or svc.kernel not in KERNELS_BY_NAME:
        raise _refusal(
            f"SVC(kernel={svc.kernel!r})", "the kernel must be 'linear', 'poly' or 'rbf'"
        )
    if svc.kernel == "poly" and svc.degree > 100:
        raise _refusal(f"SVC(degree={svc.degree})", "the limit is 100")
    rho = _lists(svc.intercept_)
    if len(sizes) != K or len(rho) != len(pairs(K)) or not all(sizes):
        raise _refusal("an SVC with a class of weight zero", "leave that class's rows out")
    platt = _platt(svc)
    breaks_ties = svc.break_ties and K > 2
    if K > 2 and svc.decision_function_shape == "ovo":
        raise _refusal("decision_function_shape='ovo'", "set it to 'ovr', which needs no new fit")
    if breaks_ties and platt:
        raise _refusal("break_ties=True with probabilities", "turn one of them off")
    settings = {"gamma": float(svc._gamma), "degree": int(svc.degree), "coef0": float(svc.coef0)}
    sign = -1 if K == 2 else 1  # for two classes scikit-learn turns LIBSVM's signs round
    arrays = LibsvmArrays(
        KERNELS_BY_NAME[svc.kernel].with_settings(**settings),
        int(svc.n_features_in_),
        as_rows(svc.support_vectors_),
        _lists(sign * svc.dual_coef_),
        sizes,
        [-sign * b for b in rho],
        platt,
        list(range(K)),
    )
    return arrays.one_vs_one("refclf" if breaks_ties else "sklearn")


def _platt(svc: Any) -> list[tuple[float, float]]:
    """scikit-learn keeps these privately, and means to drop them."""
    if not hasattr(svc, "predict_proba"):
        return []
    if not (hasattr(svc, "_probA") and hasattr(svc, "_probB")):
        raise _refusal("an SVC with probabilities", "this scikit-learn does not show them")
    return list(zip(_lists(svc._probA), _lists(svc._probB)))
