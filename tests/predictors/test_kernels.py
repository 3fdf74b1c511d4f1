"""Every kernel in the table goes through every route, and gives its own formula's scores."""

import io

import pytest

from refclf import (
    InputError,
    SoftMarginSVM,
    export_libsvm,
    export_python,
    grade,
    load,
    read_table_for,
    save,
    textbook,
    verify,
)
from refclf.predictors.kernels import KERNELS_BY_NAME
from refclf.textbook.kernels import Custom, Kernel

from ..samples import blobs

X, LETTERS = blobs(spread=1.5)
Y = [1 if letter == "b" else -1 for letter in LETTERS]
NEW = [[0.5, 1.25, 0.75, -1.5], [2.0, -1.0, 0.0, 0.25]]  # training never saw the last two features


def as_mappings(rows):
    return [dict(enumerate(x, start=1)) for x in rows]


def test_every_kernel_of_the_textbook_has_a_row():
    listed = {kind.kernel_class for kind in KERNELS_BY_NAME.values()}
    assert listed == set(Kernel.__subclasses__()) - {Custom}


@pytest.mark.parametrize("name", KERNELS_BY_NAME)
def test_a_kernel_gives_one_answer_by_every_route(name, tmp_path):
    kind, settings = KERNELS_BY_NAME[name], {"gamma": 0.25, "degree": 2, "coef0": 1.0}
    kernel, problem = kind.with_settings(**settings), SoftMarginSVM(kernel=name, **settings)
    model = SoftMarginSVM(kernel=name, **settings).fit(as_mappings(X), Y)
    wide = [[*x, 0.0, 0.0] for x in X]
    scores = [
        textbook.kernel_score(x, model.alpha_, wide, Y, kernel, model.intercept_) for x in NEW
    ]
    # A plane is solved for directly, and is within the root of the gap of the one from its alphas.
    right = pytest.approx(scores, abs=1e-3 if name == "linear" else 1e-12)

    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    exec(export_python(model), module := {})
    for score in (model.decision_function, loaded.decision_function, module["decision_function"]):
        assert score(as_mappings(NEW)) == right
    lines = ("1 " + " ".join(f"{j}:{v}" for j, v in x.items()) + "\n" for x in as_mappings(NEW))
    from_file = read_table_for(model, io.BytesIO("".join(lines).encode()))
    assert model.decision_function(from_file.X) == right

    by_position = SoftMarginSVM(kernel=kernel).fit(X, Y)
    if kind.libsvm_name:
        theirs = load(io.BytesIO(export_libsvm(by_position).encode()))
        assert theirs.decision_function(as_mappings(NEW)) == right
    else:
        with pytest.raises(InputError, match="cannot hold this kernel"):
            export_libsvm(by_position)

    verdict, is_exact = verify(loaded, as_mappings(X), Y), kernel.dimension(2) < float("inf")
    assert verdict.ok
    assert bool(verdict.assumptions) != is_exact  # only exact arithmetic assumes nothing
    assert grade(by_position.alpha_, problem, X, Y).ok
