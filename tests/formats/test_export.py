"""Exported modules and LIBSVM files, against the library and against the real programs."""

import ast
import csv
import io
import random
import subprocess
from collections import namedtuple

import pytest
from pytest import approx

from refclf import (
    InputError,
    LogisticRegression,
    Perceptron,
    Pipeline,
    SoftMarginSVM,
    export_libsvm,
    export_python,
    load,
    read_table,
    read_table_for,
)

from ..samples import KINDS, blobs, data_for, fitted, flat
from .test_model_files import BY_VERSION, KEPT
from .write_runtime_text import FOLDER, runtime_text

ANSWERS = BY_VERSION[2]
CASES = [
    *((kind, classes) for kind in KINDS for classes in (2, 3)),
    *((name, None) for name in ANSWERS if name not in KINDS),
]


def case(kind, classes):
    return (
        (fitted(kind, classes), data_for(kind, classes)[0])
        if classes
        else (load(KEPT.parent / f"2/{kind}.json"), ANSWERS[kind]["X"])
    )


def module(model):
    exec(export_python(model), names := {})
    return names


def close(values):
    return approx(flat(values), rel=1e-12, abs=1e-12)


@pytest.mark.parametrize(("kind", "classes"), CASES)
def test_the_module_agrees_with_the_library(kind, classes):
    model, X = case(kind, classes)
    exported = module(model)
    assert exported["predict"](X) == model.predict(X)
    assert flat(exported["decision_function"](X)) == close(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        assert flat(exported["predict_proba"](X)) == close(model.predict_proba(X))
    row = X[0] if isinstance(X[0], list) else [0] * model.n_features_in_
    for bad in (row[:1], [float("inf"), *row[1:]], ["text", *row[1:]]):
        with pytest.raises(ValueError, match=r"values|finite|level"):
            exported["predict"]([bad])
    tree = ast.parse(export_python(model))
    imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    assert {node.module for node in imports} <= {"math", "struct", "unicodedata"}
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert names.isdisjoint({"globals", "exec", "eval", "open"})
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    assert defined - names <= {"predict", "predict_proba", "decision_function"}  # none is idle


def test_names_stay_data():
    nasty = ['"""\nraise SystemExit #', "'); 1/0 {x} \\ \u2028\u00e9\0"]
    text = io.StringIO()
    csv.writer(text).writerows([[nasty[0], "y"], ["{0}'", "a"], ['"\\', "b"]])
    data = read_table(io.BytesIO(text.getvalue().encode()))
    exported = module(Pipeline(SoftMarginSVM()).fit(data.X, nasty))
    assert exported["predict"](data.X) == nasty
    assert list(exported["FEATURES"]) == data.features


def test_many_support_vectors_fit_in_a_small_heap():
    model = SoftMarginSVM(kernel="rbf", gamma=4096, C=10).fit(
        [[i / 16] for i in range(1200)], [i % 2 for i in range(1200)]
    )
    assert len(model.support_) == 1200
    assert module(model)["decision_function"]([[0], [0.0625]]) == approx([-1, 1], abs=1e-5)


def test_what_cannot_be_used_is_refused_with_its_cause():
    with pytest.raises(InputError, match="callable kernel"):
        export_python(SoftMarginSVM(kernel=lambda x, z: x[0] * z[0]).fit(*blobs()))
    with pytest.raises(InputError, match="need fractions"):
        export_python(
            SoftMarginSVM(kernel="poly", degree=2, gamma=1).fit([[4, 70000], [6, 70000]], [0, 1])
        )
    X, y = blobs()[0], [0, 1] * 12
    for model, reason in [
        (fitted("soft"), "labels"),
        (LogisticRegression().fit(X, y), "LogisticRegression"),
        (Pipeline(SoftMarginSVM(kernel="rbf"), "minmax").fit(X, y), "scaling"),
    ]:
        with pytest.raises(InputError, match=reason):
            export_libsvm(model)


def on_micropython(micropython, model, X, folder):
    (folder / "model.py").write_text(export_python(model))
    proba = "model.predict_proba(X)" if hasattr(model, "predict_proba") else "[]"
    script = (
        f"import model\nX = {X!r}\nprint((model.predict(X), model.decision_function(X), {proba}))"
    )
    labels, scores, probabilities = ast.literal_eval(
        subprocess.check_output(
            [micropython, "-X", "heapsize=256K", "-c", script], cwd=folder, text=True
        )
    )
    assert labels == model.predict(X)
    assert flat(scores) == close(model.decision_function(X))
    assert not probabilities or flat(probabilities) == close(model.predict_proba(X))


@pytest.mark.parametrize(("kind", "classes"), CASES)
def test_every_kind_runs_on_micropython(program, kind, classes, tmp_path):
    on_micropython(program("micropython"), *case(kind, classes), tmp_path)


@pytest.mark.filterwarnings("ignore:.*in calibration")
def test_500_vectors_of_30_features_fit_in_256_kilobytes(program, tmp_path):
    micropython, draw = program("micropython"), random.Random(0).random
    X = [[draw() for _ in range(30)] for _ in range(500)]
    model = Pipeline(SoftMarginSVM(kernel="rbf", gamma=0.1, probability=True), "standard").fit(
        X, [0, 1] * 250
    )
    assert len(model.support_) == 500
    on_micropython(micropython, model, X[:3], tmp_path)


def sparse_file(path, classes, width=2):
    X, y = blobs(classes, rows=20, spread=1.5, width=width)
    X = [
        [v and v + n / 997 for v in x] for n, x in enumerate(X)
    ]  # so that no score is exactly zero
    labels = dict(zip("abcd", [7, -1, 3, 0]))  # first seen is not sorted
    path.write_text(
        "".join(
            f"{labels[c]} {' '.join(f'{j + 1}:{v}' for j, v in enumerate(x) if v)}\n"
            for x, c in zip(X, y)
        )
    )
    return path


def assert_svm_predict_agrees(program, model, model_file, test_file, proba_tolerance):
    def run(*options):
        subprocess.run(
            [
                program("svm-predict"),
                "-q",
                *options,
                test_file,
                model_file,
                out := test_file.with_suffix(".out"),
            ],
            check=True,
        )
        return [line.split() for line in out.read_text().splitlines()]

    X = read_table_for(model, test_file).X
    # refclf's own models break tied votes by the scores, and LIBSVM by the order of the labels.
    votes = [f if isinstance(f, list) else [f] for f in model.decision_function(X)]
    clear = [n for n, f in enumerate(votes) if [*map(round, f)].count(round(max(f))) == 1]
    theirs = [int(line[0]) for line in run()]
    if "Imported" in model.summary():
        assert theirs == model.predict(X)
    assert [theirs[n] for n in clear] == [
        model.classes_[f.index(max(f)) if f[1:] else f[0] > 0] for f in (votes[n] for n in clear)
    ]
    if hasattr(model, "predict_proba"):
        (_, *order), *rows = run("-b", "1")
        ours = [[p[model.classes_.index(int(c))] for c in order] for p in model.predict_proba(X)]
        assert flat(ours) == approx(
            [float(v) for row in rows for v in row[1:]], abs=proba_tolerance
        )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("options", ["-t 0 -b 1", "-t 1 -d 2 -r -1", "-t 2 -b 1", "-s 1 -t 2"])
def test_files_from_svm_train(program, classes, options, tmp_path):
    train = sparse_file(tmp_path / "train", classes)
    test = sparse_file(tmp_path / "test", classes, width=3)
    path = tmp_path / "model"
    subprocess.run([program("svm-train"), "-q", *options.split(), train, path], check=True)
    model = load(path)
    assert_svm_predict_agrees(program, model, path, test, 1e-6)  # it prints six digits
    assert (
        module(model)["predict"](read_table_for(model, test).X)
        == model.predict(read_table(test).X)
        == model.predict(read_table_for(model, test).X)
    )
    path.write_text(export_libsvm(model))
    assert_svm_predict_agrees(program, model, path, test, 1e-6)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("kernel", "scale"), [("linear", "standard"), ("poly", "none"), ("rbf", "none")]
)
def test_files_for_svm_predict(program, classes, kernel, scale, tmp_path):
    data = read_table(sparse_file(tmp_path / "train", classes))
    model = Pipeline(SoftMarginSVM(kernel=kernel, probability=True), scale).fit(data.X, data.y)
    (tmp_path / "model").write_text(export_libsvm(model))
    # LIBSVM stops coupling at 0.005 / classes, and refclf goes on.
    assert_svm_predict_agrees(
        program, model, tmp_path / "model", tmp_path / "train", 1e-6 if classes == 2 else 0.005
    )
    assert flat(load(tmp_path / "model").decision_function(data.X)) == approx(
        flat(model.decision_function(data.X)), abs=1e-9
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c_svc", "epsilon_svr", "epsilon_svr"),
        ("linear", "sigmoid", "sigmoid"),
        ("total_sv 1", "total_sv 2", "says 2"),
        ("rho", "rh", "lacks 'rho'"),
        ("\nSV\n", "\nSV\nnan ", "finite"),
    ],
)
def test_damaged_libsvm_files_are_refused(old, new, message):
    text = export_libsvm(SoftMarginSVM().fit([[0], [1]], [0, 1]))
    with pytest.raises(InputError, match=message):
        load(io.BytesIO(text.replace(old, new).encode()))


def svm_predict(program, model, X, folder, *options):
    (folder / "model").write_text(export_libsvm(model))
    (folder / "rows").write_text(
        "".join(f"0 {' '.join(f'{j + 1}:{v}' for j, v in enumerate(x))}\n" for x in X)
    )
    subprocess.run(
        [program("svm-predict"), "-q", *options, "rows", "model", "out"], cwd=folder, check=True
    )
    return (folder / "out").read_text().split()


def test_libsvm_agrees_about_a_score_of_zero(program, tmp_path):
    model = Perceptron().fit([[-1], [1]], [0, 1])
    assert svm_predict(program, model, [[0], [1]], tmp_path) == ["0", "1"]
    assert load(tmp_path / "model").predict([[0], [1]]) == model.predict([[0], [1]]) == [0, 1]


def test_a_header_of_digits_is_no_set_of_indices(program, tmp_path):
    data = read_table(io.BytesIO(b"0,1,2\n0.5,9.5,0\n9.5,0.5,1\n"))
    assert svm_predict(program, SoftMarginSVM().fit(data.X, data.y), data.X, tmp_path) == ["0", "1"]


def test_a_zero_based_file_whose_support_vectors_lack_index_0(program, tmp_path):
    (tmp_path / "train").write_text("1 1:1\n-1 1:-1\n1 0:1 1:5\n")
    subprocess.run(
        [program("svm-train"), "-q", "-t", "0", "-c", "10", "train", "model"],
        cwd=tmp_path,
        check=True,
    )
    model = load(tmp_path / "model")
    for X in (read_table_for(model, tmp_path / "train").X, read_table(tmp_path / "train").X):
        assert model.predict(X) == [1, -1, 1]
    with pytest.raises(InputError, match="index 0 or index 1"):
        model.predict([[0, 1]])


EMPTY = (
    "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 0\nrho -50\nlabel 1 "
    "0\n{}nr_sv 0 0\nSV\n"
)


def test_unusual_libsvm_models_load():
    model = load(io.BytesIO(EMPTY.format("probA -1\nprobB 0\n").encode()))
    assert model.predict([[3]]) == module(model)["predict"]([[3]]) == [1]
    assert model.predict_proba([[3]]) == module(model)["predict_proba"]([[3]]) == [[1e-7, 1 - 1e-7]]
    with pytest.raises(InputError, match="only the class 1"):
        load(io.BytesIO(EMPTY.format("").replace("label 1 0", "label 1").encode()))


def test_the_runtime_as_a_string_is_current():
    text = (FOLDER / "runtime_text.py").read_text(encoding="utf-8")
    assert text == runtime_text(), "run python -m tests.formats.write_runtime_text"


@pytest.mark.parametrize("width", [1, 2, 6, 7])
@pytest.mark.parametrize("estimator", [SoftMarginSVM(), SoftMarginSVM(kernel="rbf")], ids=repr)
def test_columns_are_written_out_for_any_width(estimator, width):
    draw = random.Random(0).random
    X = [[draw() + k for _ in range(width)] for k in (0, 1) * 5]
    model = estimator.fit(X, [0, 1] * 5)
    assert module(model)["decision_function"](X) == close(model.decision_function(X))


@pytest.mark.parametrize("kind", ["soft", "hard-rbf", "lda", "pipeline"])
def test_a_form_of_row_that_a_module_does_not_take_is_refused(kind):
    predict, Other = module(fitted(kind))["predict"], namedtuple("Other", "x1 x0")
    for row in (
        "12",
        b"12",
        {1, 2},
        1,
        None,
        [[1], [2]],
        ["1", "2"],
        [1, None],
        Other(1, 2),
        {"x0": 1},
    ):
        with pytest.raises(ValueError):
            predict([row])


def test_arrays_are_taken_and_frames_refused():
    np, pd, pl = (pytest.importorskip(name) for name in ("numpy", "pandas", "polars"))
    model, X = fitted("soft"), [[0.5, 2.0], [3.0, 0.25]]
    scores = module(model)["decision_function"]
    assert scores(np.array(X, dtype="float32")) == close(model.decision_function(X))
    for frame in pd.DataFrame(X), pd.DataFrame(X, columns=["a", "b"]), pl.DataFrame(X):
        with pytest.raises(ValueError):
            scores(frame)
