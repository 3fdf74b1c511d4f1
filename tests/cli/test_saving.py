"""What a saved model keeps, what it leaves out, and which files a command may replace."""

import json
from pathlib import Path

import pytest

from refclf import SoftMarginSVM, load, plots, save

from ..samples import ROOT, blobs


def test_a_model_keeps_its_positive_class(cli):
    cli("fit breast-cancer --features 1,2 --model logistic --positive benign --threshold 0.2 -o m")
    stored = cli("predict m breast-cancer")[1]
    assert cli("predict m breast-cancer --threshold 0.2")[1] == stored
    assert cli("predict m breast-cancer --threshold 0.2 --positive malignant")[1] != stored
    assert json.loads(cli("evaluate m breast-cancer --json")[1])["positive"] == "benign"


def test_the_file_of_a_linear_svm_holds_no_row_and_still_verifies(cli):
    salaries = [50000.25 + 137 * n for n in range(30)]
    rows = (f"{salary},{30 + n % 7},{'abc'[n % 3]}\n" for n, salary in enumerate(salaries))
    Path("d.csv").write_text("".join(rows))
    for options in ("", "--probability", "--solver smo --max-iter 100000000 --scale standard"):
        assert cli(f"fit d.csv -o m {options}")[0] == cli("verify m d.csv")[0] == 0
        assert not any(str(salary) in Path("m").read_text() for salary in salaries)
        assert [fit["slacks"] for fit in json.loads(Path("m").read_text())["result"]] == [[]] * 3


def test_an_older_file_keeps_its_support_vectors_until_it_is_saved_again(tmp_path):
    model = load(ROOT / "tests/models/3/soft.json")
    assert len(model.support_vectors_) == len(model.support_)
    save(model, tmp_path / "m")
    assert not hasattr(load(tmp_path / "m"), "support_vectors_")


def test_a_loaded_plane_is_drawn_with_its_support_vectors(tmp_path):
    X, y = blobs()
    save(model := SoftMarginSVM().fit(X, y), tmp_path / "m")
    assert plots.boundary(load(tmp_path / "m"), X, y) == plots.boundary(model, X, y)


@pytest.mark.parametrize(
    "command",
    [
        "fit iris --model perceptron -o m --plot p.svg",
        "fit xor --model hard-margin -o m --plot p.svg",
        "fit iris -o m --plot p.svg --plot-features 1,2,3",
        "tune iris --model perceptron --max-iter 1,2 -o m --plot p.svg",
    ],
)
def test_a_command_that_fails_replaces_no_file(cli, command):
    for name in ("m", "p.svg"):
        Path(name).write_text("kept")
    assert cli(command)[0] > 0
    assert Path("m").read_text() == Path("p.svg").read_text() == "kept"


def test_a_fit_that_did_not_converge_can_be_saved_under_a_new_name(cli):
    assert cli("fit iris --model perceptron -o m")[0] == 1
    assert "did not converge" in cli("predict m iris")[2]
