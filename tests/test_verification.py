"""A verdict says what was proved, of which problem, and no more."""

import copy
import io
import json
import re
from fractions import Fraction as F
from math import nan

import pytest

from refclf import (
    ConvergenceWarning,
    HardMarginSVM,
    Hyperplane,
    InputError,
    LogisticRegression,
    NotSeparableError,
    Pipeline,
    SeparationError,
    SoftMarginSVM,
    load,
    read_table,
    save,
    verify,
)
from refclf.checker.arithmetic import Rejected
from refclf.checker.likelihood import Likelihood
from refclf.estimators import svm
from refclf.inputs.training import TrainingSet

from .samples import blobs, data_for, fitted

LINE = [[0, 0], [1, 3], [3, 9]], [0, 1, 0]
STAMPS = [[1700000000000000000], [1700000000000000100]], [0, 1]


def refusal(model, X, y):
    with pytest.raises((NotSeparableError, SeparationError)) as caught:
        model.fit(X, y)
    return caught.value


def edited(model, change, folder):
    save(model, path := folder / "model.json")
    document = json.loads(path.read_text())
    change(document)
    return load(io.BytesIO(json.dumps(document).encode()))


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize("exact", [True, False])
def test_rounding_in_the_scaling_makes_no_hard_margin(scale, exact):
    error = refusal(Pipeline(HardMarginSVM(exact=exact), scale), *LINE)
    assert error.weights == [F(2, 3), 1, F(1, 3)]
    assert verify(error, *LINE).ok


@pytest.mark.parametrize(
    ("model", "X", "words"),
    [
        (
            HardMarginSVM(fit_intercept=False),
            [[1], [2]],
            "no hyperplane through the origin separates",
        ),
        (HardMarginSVM(kernel="poly", degree=2), [[-1], [1]], "in the kernel's feature space"),
        (LogisticRegression(fit_intercept=False), [[-1], [1]], "separated through the origin"),
    ],
)
def test_a_refusal_says_which_planes_it_means(model, X, words):
    assert words in verify(refusal(model, X, [0, 1]), X, [0, 1]).reason


def test_existence_is_decided_before_rounding():
    with pytest.raises(InputError, match="rounded to floats"):
        HardMarginSVM().fit(*STAMPS)
    assert verify(HardMarginSVM(exact=True).fit(*STAMPS), *STAMPS).ok
    assert Pipeline(HardMarginSVM(exact=True), "standard").fit(*STAMPS).predict(STAMPS[0]) == [0, 1]
    twins = refusal(HardMarginSVM(), [[1.7e18], [1.7e18]], [0, 1])
    assert not verify(twins, *STAMPS).ok
    bent = [[17 * 10**17 + 100 * k, k] for k in range(3)], [0, 1, 0]  # on a line, until rounded
    assert verify(refusal(HardMarginSVM(), *bent), *bent).ok
    assert "rounded to floats" in verify(SoftMarginSVM().fit(*STAMPS), *STAMPS).problem
    assert (
        STAMPS[0]
        == read_table(io.BytesIO(b"t,y\n1700000000000000000,0\n1700000000000000100,1\n")).X
    )


def test_the_verdict_names_its_problem():
    X, y = blobs(spread=1.5)
    model = Pipeline(
        SoftMarginSVM(kernel="rbf", gamma=0.5, C=3, fit_intercept=False, class_weight={"a": 2}),
        "minmax",
    )
    weights = [0, *[1] * 23]
    verdict = verify(model.fit(X, y, weights), X, y, weights)
    for words in (
        "C = 3",
        "gamma = 0.5",
        "no intercept",
        "23 of 24 rows",
        "sample weights",
        "{'a': 2}",
        "[-1, 1]",
    ):
        assert words in verdict.problem
    assert verdict.ok
    assert verdict.tol == 1e-6
    assert "at most 1e-06" in str(verdict)


def test_the_caller_sets_the_pass_mark():
    X, y = blobs(spread=1.5)
    rough = SoftMarginSVM(solver="subgradient", tol=0.02).fit(X, y)
    assert [verify(rough, X, y, tol=tol).ok for tol in (None, 0.02, 1e-6)] == [True, True, False]
    with pytest.warns(ConvergenceWarning):
        short = SoftMarginSVM(max_iter=5).fit(X, y)
    assert [verify(short, X, y, tol=tol).ok for tol in (None, 0.5)] == [False, True]
    for tol in (1, -1, nan):
        with pytest.raises(InputError, match="tol is"):
            verify(rough, X, y, tol=tol)


def test_a_file_cannot_pass_itself_with_a_loose_tol(tmp_path):
    def negate(document):
        (fit,) = document["result"]
        plane = fit["machine"]
        plane.update(coef=[-c for c in plane["coef"]], intercept=-plane["intercept"])
        document["params"]["tol"] = fit["gap"] = 0.999

    verdict = verify(edited(fitted("soft"), negate, tmp_path), *data_for("soft"))
    assert not verdict.ok
    assert "0.999, which is loose" in str(verdict)


SIGMOID = {"type": "Sigmoid", "slope": -1.0, "offset": 0.0}


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("soft", lambda d: d["result"][0].update(sigmoid=SIGMOID), "arguments say not"),
        ("soft-calibrated", lambda d: d["result"][0].update(sigmoid=SIGMOID), "turns the scores"),
        ("pipeline", lambda d: d["pipeline"]["encoder"].update(spread=[1.0, 2.0]), "scaling"),
        (
            "logistic-penalised",
            lambda d: d["result"].update(standard_errors=[[1.0] * 3]),
            "standard errors",
        ),
    ],
)
def test_what_predict_or_the_summary_uses_is_checked(kind, change, reason, tmp_path):
    model = edited(fitted(kind), change, tmp_path)
    verdict = verify(model, *data_for(kind))
    assert not verdict.ok
    assert reason in verdict.reason
    assert "maximum likelihood" not in model.summary()


def test_a_model_of_two_classes_says_that_it_leaves_out_a_third():
    verdict = verify(fitted("soft", 3).pairs_["a", "b"], *data_for("soft", 3))
    assert verdict.ok
    assert "'a' against 'b' alone" in verdict.reason
    assert "24 of 36" in verdict.problem


def test_a_swapped_kernel_fails():
    model = SoftMarginSVM(kernel=lambda x, z: x[0] * z[0]).fit(*blobs())
    assert verify(model, *blobs()).ok
    assert not verify(model.set_params(kernel=lambda x, z: x[1] * z[1]), *blobs()).ok


def test_a_large_offset_does_not_make_a_column_constant():
    X, y = [[1.7e12 + n % 2] for n in range(200)], [(n + (n % 14 < 2)) % 2 for n in range(200)]
    with pytest.raises(Rejected, match="not quite collinear"):
        Likelihood([Hyperplane([0.0], 0.0)], X, y, [1.0] * 200, 0, True).bounds([0])


def test_the_checker_states_the_problem_itself(monkeypatch):
    (X, y), weights = blobs(spread=1.5), [1 + n % 3 for n in range(24)]
    of = TrainingSet.of
    monkeypatch.setattr(
        TrainingSet, "of", lambda X, y, needs, *_: of(X, y, needs._replace(class_weight=None))
    )
    for model in (SoftMarginSVM(), LogisticRegression(C=1)):
        assert not verify(model.fit(X, y, weights), X, y, weights).ok
        assert not verify(model.set_params(class_weight={"a": 3}).fit(X, y), X, y).ok
    monkeypatch.setattr(svm, "soft_penalty", lambda *_: 0.5)
    assert not verify(SoftMarginSVM().fit(X, y), X, y).ok


def test_a_bound_is_rounded_up():
    verdict = verify(fitted("soft-poly"), *data_for("soft-poly"))
    assert (
        verdict.gap
        <= float(re.search(r"relative error of (\S+)", verdict.reason)[1])
        <= 1.1 * verdict.gap
    )


def test_a_changed_argument_reaches_verify_and_nothing_else(tmp_path):
    model = SoftMarginSVM(C=1, class_weight=(weights := {0: 1})).fit([[0], [1]], [0, 1])
    summary = model.summary()
    weights[0] = 9
    model.set_params(C=100, exact=True)
    save(model, tmp_path / "model.json")
    again = load(tmp_path / "model.json")
    assert (model.objective_, model.summary(), again.C, again.objective_) == (1.5, summary, 1, 1.5)
    assert not verify(model, [[0], [1]], [0, 1]).ok
    assert verify(again, [[0], [1]], [0, 1]).ok
    logistic = copy.copy(fitted("logistic")).set_params(fit_intercept=False)
    save(logistic, tmp_path / "model.json")
    assert load(tmp_path / "model.json").summary() == fitted("logistic").summary()
