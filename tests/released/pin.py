"""One of each kind of object that a user can pickle, and what it answers.

`python -m tests.released.pin FOLDER`, run on a release, writes the files that pin it.
"""

import io
import json
import pickle
import sys
import warnings
from fractions import Fraction
from pathlib import Path
from unittest.mock import patch

import refclf

from ..samples import KINDS, data_for
from . import subclasses
from .interface import sum_of_products

TEXT = [[1, "u"], [2, "v"], [4, "w"], [5, "u"], [6, "w"], [3, "v"]], list("ababba")
TIED = [["u"], ["u"], ["v"]], list("abb")
MAPPED = [{"a": 1, "b": 2}, {"a": 2}, {"b": 3, "c": 1}, {"c": 4}, {"a": 1, "c": 2}], list("aabbb")
RECORDS = [{"size": size, "kind": kind} for size, kind in TEXT[0]], TEXT[1]
INDEXED = b"1 1:1 2:3\n1 1:2\n-1 2:1\n-1 1:-1 2:2\n"
GROUPED = b"g,a,y\nu,1,no\nv,2,yes\n"


def refusal(model, X, y):
    try:
        model.fit(X, y)
    except refclf.RefclfError as error:
        return error, X, y


def fold_refusal(model, X, y):
    try:
        refclf.cross_validate(model, X, y)
    except refclf.RefclfError as error:
        return error, X, y


def from_other_rows():
    """Models and refusals that came from mappings, and from a LIBSVM file."""
    soft, indexed = refclf.SoftMarginSVM, refclf.read_table(io.BytesIO(INDEXED))
    yield "mapped-rbf", (soft(kernel="rbf").fit(*MAPPED), *MAPPED)
    yield "mapped-pipeline", (refclf.Pipeline(soft()).fit(*MAPPED), *MAPPED)
    yield "mapped-text", (refclf.Pipeline(soft()).fit(*RECORDS), *RECORDS)
    yield "mapped-separation", refusal(refclf.LogisticRegression(), *MAPPED)
    yield "indexed", (soft(kernel="rbf").fit(indexed.X, indexed.y), list(indexed.X), indexed.y)


def read_as_sparse():
    with patch("refclf.tables.libsvm_data._FEW_CELLS", 0):
        return refclf.read_table(io.BytesIO(INDEXED))


def for_a_model():
    """Rows with a feature that the model never saw."""
    train = refclf.read_table(io.BytesIO(INDEXED))
    model = refclf.SoftMarginSVM(kernel="rbf").fit(train.X, train.y)
    return refclf.read_table_for(model, io.BytesIO(b"1 1:2 3:5\n-1 2:1\n"))


def objects():
    """One of each public kind of object, with the rows and labels to try it on."""
    for kind, make in KINDS.items():
        for classes in (2, 3):
            X, y = data_for(kind, classes)
            yield f"{kind}-{classes}", (make().fit(X, y), X, y)
        yield f"{kind}-unfitted", (make(), *data_for(kind))
    for path in sorted((Path(__file__).parents[1] / "models/3").glob("*.json")):
        if path.stem not in KINDS:
            case = json.loads((path.parents[1] / "answers-3.json").read_text())[path.stem]
            yield path.stem, (refclf.load(path), case["X"], case["y"])
    X, y = data_for("soft")
    soft, hard, Pipeline = refclf.SoftMarginSVM, refclf.HardMarginSVM, refclf.Pipeline
    three = data_for("soft", 3)
    yield "pair", (soft().fit(*three).pairs_["a", "c"], *three)
    yield "callable", (soft(kernel=sum_of_products).fit(X, y), X, y)
    yield "scaled-exact", (Pipeline(soft(exact=True), "standard").fit(X, y), X, y)
    yield "naive-bayes-text", (Pipeline(refclf.NaiveBayes()).fit(*TEXT), *TEXT)
    yield "not-separable", refusal(hard(), X, y)
    yield "not-separable-scaled", refusal(Pipeline(hard(), "standard"), X, y)
    yield "separation", refusal(refclf.LogisticRegression(), *data_for("hard"))
    yield "quasi-separation", refusal(Pipeline(refclf.LogisticRegression()), *TIED)
    yield "input-error", refusal(soft(C=-1), X, y)
    yield "adapter", (refclf.as_sklearn(soft()).fit(X, y), X, y)
    yield "fold-not-separable", fold_refusal(Pipeline(hard(), "standard"), X, y)
    yield from from_other_rows()
    exercise = refclf.datasets.load("islr-9-3")
    others = {
        "hyperplane": refclf.Hyperplane([Fraction(1, 2), 2], -1),
        "linear": refclf.kernels.Linear(),
        "polynomial": refclf.kernels.Polynomial(2, 0.5, 1),
        "rbf": refclf.kernels.RBF(0.5),
        "function": refclf.expit,
        "verdict": refclf.verify(soft().fit(X, y), X, y),
        "evaluation": refclf.metrics.evaluate(refclf.LogisticRegression().fit(X, y), X, y),
        "cross-validation": refclf.cross_validate(soft(), X, y),
        "grid-search": refclf.grid_search(soft(), {"C": [0.1, 1]}, X, y),
        "path": refclf.soft_margin_path(exercise.X, exercise.y),
        "dataset": refclf.read_table(io.BytesIO(b"a,b,y\n1,u,no\n2,v,yes\n3,u,no\n")),
        "dataset-sparse": read_as_sparse(),
        "dataset-for-a-model": for_a_model(),
        "dataset-with-groups": refclf.read_table(
            io.BytesIO(b"g,a,y\nu,1,no\nv,2,yes\n"), groups="g"
        ),
        "dataset-of-indices": refclf.read_table(io.BytesIO(INDEXED)),
        "operating-point": refclf.metrics.operating_points([0, 1], [1, 2], 1)[0],
        "newton-step": next(
            refclf.textbook.newton_steps(exercise.X, [v > 0 for v in exercise.y], 1)
        ),
        "perceptron-step": next(refclf.textbook.perceptron_steps(exercise.X, exercise.y)),
        "subgradient-step": next(refclf.textbook.subgradient_steps(exercise.X, exercise.y, 1)),
        "coordinate-step": next(refclf.textbook.coordinate_steps(exercise.X, exercise.y, 1)),
        "proved": refclf.prove(lambda a: a * a >= 0),
        "refuted": refclf.prove(lambda a: a * a >= a),
        "figure": refclf.plots.Figure("<svg/>"),
        "grade": refclf.grade(refclf.Hyperplane([1, 1], -1), soft(), X, y),
        "smo-step": next(refclf.textbook.smo_steps(exercise.X, exercise.y, 1))._replace(
            kernel=None
        ),
    }
    yield from ((name, (thing, X, y)) for name, thing in others.items())


def answers(thing, X, y):
    """Every public attribute of an object, and what its methods say of the rows."""
    if hasattr(thing, "fit") and not hasattr(thing, "classes_"):
        return {"repr": repr(thing), "predict": thing.fit(X, y).predict(X)}
    names = {*dir(thing), *dir(getattr(thing, "estimator_", None))}
    found = {name: getattr(thing, name, None) for name in names if not name.startswith("_")}
    found = {name: v for name, v in found.items() if v is not None and not callable(v)}
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(thing, method):
            found[method] = getattr(thing, method)(X)
    if hasattr(thing, "converged_") or (isinstance(thing, Exception) and hasattr(thing, "classes")):
        found["verified"] = refclf.verify(thing, X, y).ok
    if isinstance(thing, refclf.kernels.Kernel):
        found["value"] = thing(X[0], X[1])
    if hasattr(thing, "at"):
        found["at"] = thing.at(1)
    return found


def plain(value):
    """As JSON holds it. An object is its fields, and an estimator its class."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if hasattr(value, "get_params"):
        return type(value).__name__
    if hasattr(value, "__dataclass_fields__"):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__}
    return str(value) if isinstance(value, Fraction) else value


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder, lines = Path(sys.argv[1]), []
    for name, (thing, X, y) in objects():
        if hasattr(thing, "classes_"):
            thing.predict(X)  # a model in use has filled its caches
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))
        case = {"X": X, "y": y, "answers": answers(thing, X, y)}
        lines.append(f'"{name}": {json.dumps(plain(case), sort_keys=True)}')
    (folder / "subclasses.pickle").write_bytes(pickle.dumps(subclasses.fitted(), protocol=4))
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
