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
from ..predictors.one_vs_one import pairs
from ..predictors.scores import LinearScores
from ..predictors.vectors import subtract
from ..solvers.densities import independent_gaussians
from ..textbook.hyperplane import Hyperplane

_HAS_PROBABILITIES = {
    "LogisticRegression": True,
    "LinearDiscriminantAnalysis": True,
    "LinearSVC": False,
    "Perceptron": False,
}
_COUNTED = ("BernoulliNB", "MultinomialNB")
_CLASSIFIERS = (
    "SVC",
    *_HAS_PROBABILITIES,
    "GaussianNB",
    *_COUNTED,
    "QuadraticDiscriminantAnalysis",
)


def from_sklearn(fitted: Any) -> Estimator:
    """Return a refclf model that predicts as a scikit-learn classifier does, to save or export.

    Args:
        fitted: A fitted classifier of a kind that refclf has, alone or in a pipeline after
            `StandardScaler` or `MinMaxScaler`. Any other is refused by name.
    """
    steps = [step for _, step in fitted.steps] if _kind(fitted) == "Pipeline" else [fitted]
    *scalers, last = [step for step in steps if step not in (None, "passthrough")] or [None]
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
    if any(_is_single(value) for step in (*scalers, last) for value in vars(step).values()):
        raise _refusal(f"a {_kind(last)} fitted in float32", "fit it on X.astype(float)")
    model = ImportedModel.of(_model(last), schema, f"scikit-learn's {_kind(last)}")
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


def _is_single(value: Any) -> bool:
    """scikit-learn would then compute in single precision too, and we could not match it."""
    return str(getattr(value, "dtype", "")) in ("float32", "float16")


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


def _model(fitted: Any) -> AnyPredictor:
    kind = _kind(fitted)
    if kind == "SVC":
        return _svc(fitted)
    if kind in _HAS_PROBABILITIES:
        is_one_against_rest = (
            getattr(fitted, "multi_class", "") == "ovr"
            or getattr(fitted, "solver", "") == "liblinear"
        )
        if kind == "LogisticRegression" and len(fitted.classes_) > 2 and is_one_against_rest:
            raise _refusal("a one-versus-rest LogisticRegression", "fit the multinomial model")
        if len(fitted.classes_) == 2 and getattr(fitted, "multi_class", "") == "multinomial":
            raise _refusal("multi_class='multinomial' on two classes", "leave that argument out")
        coef = _lists(fitted.coef_)
        b = fitted.intercept_
        intercepts = [b] * len(coef) if isinstance(b, float) else _lists(b)
        if not all(map(isfinite, chain(*coef, intercepts))):
            raise _refusal(f"a {kind} with a prior of zero", "its scores are not finite")
        return LinearScores(
            [Hyperplane(*plane) for plane in zip(coef, intercepts)], _HAS_PROBABILITIES[kind]
        )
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
