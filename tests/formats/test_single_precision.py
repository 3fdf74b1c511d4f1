"""On MicroPython with a board's floats, an export gives the library's labels or refuses."""

import ast
import random
import subprocess

import pytest
from pytest import approx

from refclf import (
    HardMarginSVM,
    KernelDensityClassifier,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Pipeline,
    QuadraticDiscriminant,
    SoftMarginSVM,
    datasets,
    export_python,
    export_textbook,
)

from ..samples import KINDS, data_for
from .test_export import CASES, case

Y = [0, 1] * 75


def gaussian_rows(*columns):
    """Each column is a mean, its shift for class 1, and a deviation."""
    draw = random.Random(0)
    return [[draw.gauss(mean + shift * k, sd) for mean, shift, sd in columns] for k in Y]


PRESSURE = gaussian_rows((101325, 8, 4), (21, 0.3, 0.5))
GPS = gaussian_rows((51.5007, 1e-4, 5e-5), (-122.4194, 1e-4, 5e-5))
TIMES = gaussian_rows((1.7e9, 60, 30), (0, 0, 1))  # single precision steps by 128 there
MODELS = [
    LogisticRegression(C=1),
    SoftMarginSVM(),
    SoftMarginSVM(kernel="rbf"),
    LinearDiscriminant(),
    QuadraticDiscriminant(),
    NaiveBayes(),
    KernelDensityClassifier(),
]


@pytest.fixture
def board(program, tmp_path):
    """The value of an expression, with this source as the module `m`."""

    def evaluate(source, expression, before="", heap="1M", is_compiled=False):
        (tmp_path / "m.py").write_text(source)
        if is_compiled:
            subprocess.run([program("mpy-cross"), "m.py"], cwd=tmp_path, check=True)
            (tmp_path / "m.py").unlink()
        (tmp_path / "job.py").write_text(f"import m\n{before}\nprint({expression})")
        command = [program("micropython-single"), "-X", f"heapsize={heap}", "job.py"]
        done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
        if done.returncode:
            raise ValueError((done.stdout + done.stderr).splitlines()[-1])
        return ast.literal_eval(done.stdout)

    return evaluate


def assert_agrees(board, model, X):
    """A row counts unless the library's own label changes within some hundred roundings of it."""
    labels = board(export_python(model), f"m.predict({X})")
    nudged = [model.predict([moved(x, sign) for x in X]) for sign in (-1, 0, 1)]
    assert all(label in possible for label, *possible in zip(labels, *nudged))


def moved(row, sign):
    if isinstance(row, dict):
        return dict(zip(row, moved(list(row.values()), sign)))
    return [
        v + sign * (j + 1) * 1e-5 if isinstance(v, (int, float)) else v for j, v in enumerate(row)
    ]


@pytest.mark.parametrize(("kind", "classes"), CASES)
def test_every_kind_runs(board, kind, classes):
    assert_agrees(board, *case(kind, classes))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "pipeline"])
def test_every_kind_runs_scaled(board, kind):
    X, y = data_for(kind, 3)
    assert_agrees(board, Pipeline(KINDS[kind](), "standard").fit(X, y), X)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("estimator", MODELS, ids=repr)
def test_a_column_with_an_offset_keeps_its_labels(board, estimator, scale):
    model = Pipeline(estimator, scale).fit(PRESSURE, Y)
    assert board(export_python(model), f"m.predict({PRESSURE})") == model.predict(PRESSURE)


def test_a_tiny_gamma_keeps_the_labels_as_far_as_the_rows_can_be_held(board):
    model = SoftMarginSVM(kernel="rbf").fit(GPS, Y)
    labels = board(export_python(model), f"m.predict({GPS})")
    # Single precision steps by 8e-6 at 122, and the boundary is nearly at 45 degrees.
    nudged = [model.predict([[a + d, b + d] for a, b in GPS]) for d in (-8e-6, 0, 8e-6)]
    assert all(label in possible for label, *possible in zip(labels, *nudged))


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("estimator", MODELS, ids=repr)
def test_columns_that_the_floats_cannot_hold_are_refused(board, estimator, scale):
    model = Pipeline(estimator, scale).fit(TIMES, Y)
    with pytest.raises(ValueError, match=r"ValueError: .*subtract"):
        board(export_python(model), f"m.predict({TIMES})")
    exec(export_python(model), module := {})
    assert module["predict"](TIMES) == model.predict(TIMES)


def spans():
    """A start and an end. Their difference, which decides, is below a board's step there."""
    draw = random.Random(0)
    starts = [1.7e9 + draw.randrange(30_000_000) for _ in Y]
    return [[t, t + round(draw.gauss(60 + 120 * k, 15))] for t, k in zip(starts, Y)]


_WORKING = gaussian_rows((101300, 0, 30), (0, 1, 1))
STUCK = [[101325.3 if k else p, t] for (p, t), k in zip(_WORKING, Y)]


@pytest.mark.filterwarnings("ignore::refclf.errors.DataWarning")
@pytest.mark.parametrize(
    ("model", "X"),
    [
        (LinearDiscriminant(), spans()),
        (HardMarginSVM(), spans()),
        (NaiveBayes(), STUCK),
        (KernelDensityClassifier(), STUCK),
    ],
    ids=["LDA", "hard margin", "naive Bayes", "kernel density"],
)
def test_scaling_does_not_hide_digits_that_the_board_has_lost(board, model, X):
    fitted = Pipeline(model, "standard").fit(X, Y)
    one_by_one = (
        "def label(x):\n try: return m.predict([x])[0]\n except ValueError: return 'refused'"
    )
    try:
        labels = board(export_python(fitted), f"[label(x) for x in {X}]", one_by_one)
    except ValueError as error:
        labels = ["refused"] * len(X) if "subtract" in str(error) else []
    assert len(labels) == len(X)
    assert all(label in (own, "refused") for label, own in zip(labels, fitted.predict(X)))


def test_a_named_tuple_whose_names_a_board_cannot_read_is_refused(board):
    source = export_python(LogisticRegression(C=1).fit([[0, 1], [1, 0]], [0, 1]))
    before = "from collections import namedtuple\nR = namedtuple('R', ('x1', 'x0'))"
    with pytest.raises(ValueError, match="a row must be"):
        board(source, "m.predict([R(0, 1)])", before)
    for rows in "None", "[frozenset((1, 2))]":
        with pytest.raises(ValueError, match=r"^ValueError"):
            board(source, f"m.predict({rows})")


def test_offsets_that_cancel_are_refused(board):
    model = LogisticRegression(C=1, fit_intercept=False).fit([[1, -1], [-1, 1]], [0, 1])
    with pytest.raises(ValueError, match="subtract offsets"):
        board(export_python(model), "m.predict([[1.7e9, 1.7e9 + 30]])")


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_polynomial_whose_terms_cancel_is_refused(board, is_compiled):
    model = SoftMarginSVM(kernel="poly", C=1000).fit(PRESSURE, Y)
    with pytest.raises(ValueError, match="scaled columns"):
        board(export_python(model), "0", is_compiled=is_compiled)


@pytest.mark.parametrize(
    ("estimator", "size", "heap"),
    [(LogisticRegression(C=1), 2000, "12K"), (SoftMarginSVM(kernel="rbf"), 4000, "32K")],
    ids=repr,
)
def test_a_small_model_is_small(board, estimator, size, heap):
    iris = datasets.load("iris")
    source = export_python(estimator.fit(iris.X.take(range(50, 150)), iris.y[50:]))
    assert len(source) <= size
    assert board(source, "m.predict([[7.7, 3.0, 6.1, 2.3]])", heap=heap) == ["virginica"]


@pytest.mark.parametrize(("heap", "is_compiled"), [("200K", False), ("180K", True)])
def test_the_textbook_trains_on_100_rows(board, heap, is_compiled):
    X = [[round(v, 2) for v in x] for x in gaussian_rows(*[(0, 1, 1)] * 4)[:100]]
    y = [2 * k - 1 for k in Y[:100]]
    job = f"X, y = {X}, {y}\nfor s in m.smo_steps(X, y, 1, m.RBF(0.25)): pass"
    scores = "[m.kernel_score(x, s.alpha, X, y, s.kernel, s.intercept) for x in X[:20]]"
    wanted = SoftMarginSVM(kernel="rbf", gamma=0.25).fit(X, y).decision_function(X[:20])
    # It stops when a step is lost in the rounding of a score, and refuses if that is 0.01.
    assert board(export_textbook(), scores, job, heap, is_compiled) == approx(wanted, abs=0.01)


def test_the_textbook_asks_for_nothing_that_a_board_lacks():
    source = export_textbook()
    tree = ast.parse(source)
    (fallback,) = (node.handlers[0].body for node in tree.body if isinstance(node, ast.Try))
    imports = [n for n in (*tree.body, *fallback) if getattr(n, "module", "") == "math"]
    assert {a.name for n in imports for a in n.names} <= {
        "exp",
        "log",
        "pi",
        "sqrt",
        "frexp",
        "ldexp",
    }
    assert "use Fractions" not in source and "HardMarginSVM" not in source
