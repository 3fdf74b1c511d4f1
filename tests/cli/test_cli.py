import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from refclf import InputError, LinearDiscriminant, SoftMarginSVM, __version__, datasets, read_table
from refclf.cli.choices import MODELS

from ..samples import ROOT

REFCLF = [sys.executable, "-S", "-m", "refclf"]
PETALS = "iris --features petal_length,petal_width"


def test_fit_predict_evaluate_and_verify_work_together(cli):
    status, out, err = cli("fit iris --kernel rbf --scale standard")
    assert (status, err) == (0, "")
    assert "support vectors  51" in out
    assert "146 of 150" in out


@pytest.mark.parametrize("model", MODELS)
def test_each_model_from_fit_to_export(cli, model):
    data = "islr-9-3" if model in ("hard-margin", "perceptron") else "penguins"
    status, out, _ = cli(
        f"fit {data} --model {model} --scale minmax -o m.json --plot m.svg --json"
        + " -C 1" * (model == "logistic")
    )
    report, evaluated = json.loads(out), json.loads(cli(f"evaluate m.json {data} --json")[1])
    assert status == 0
    assert report["accuracy"] == evaluated["accuracy"] > 0.75
    assert report["rows"] == sum(map(sum, evaluated["confusion"]))
    assert len(cli(f"predict m.json {data} --scores")[1].splitlines()) == (
        8 if data == "islr-9-3" else 345
    )
    assert cli(f"verify m.json {data}")[0] == (0 if "converged" in report else 1)
    assert cli("export m.json --to python -o m.py")[0] == 0
    assert "def predict" in Path("m.py").read_text()
    assert Path("m.svg").read_text().startswith("<svg")


def test_exact_fits_print_fractions(cli):
    lines = (ROOT / "refclf/datasets/iris.csv").read_text().splitlines(keepends=True)
    Path("two.csv").write_text("".join(lines[:101]))
    report = json.loads(
        cli("fit two.csv --features 3,4 --model hard-margin --exact --json -o m.json")[1]
    )
    assert (report["coef"], report["intercept"], report["gap"]) == (
        ["22/17", "14/17"],
        "-322/85",
        "0",
    )
    assert cli("verify m.json two.csv")[1].startswith("Verified: the fit is exactly optimal.\n")
    assert "lam = 1/5 (C = 5/2)" in cli("fit islr-9-3 --exact --lam 0.2")[1]
    assert json.loads(cli("path islr-9-3 --json")[1])["threshold"] == "1/5"


def test_coefficients_are_in_the_file_units(cli):
    plain, scaled = (
        json.loads(cli(f"fit islr-9-3 --model hard-margin --json --scale {s}")[1])
        for s in ("none", "minmax")
    )
    assert [*scaled["coef"], scaled["intercept"]] == pytest.approx(
        [*plain["coef"], plain["intercept"]]
    )


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("fit xor --model hard-margin", 1, "lines 2, 3 is also a weighted mean of lines 4, 5"),
        ("fit square --model logistic", 1, "column 'x1'"),
        ("fit xor --model perceptron", 1, "warning: the perceptron"),
        ("fit iris --max-iter 1", 1, "did not converge"),
        ("fit breast-cancer --kernel rbf", 0, "consider --scale standard"),
        ("fit xor --gamma 2", 2, "--gamma needs --kernel"),
        ("fit nowhere.csv", 2, "no file 'nowhere.csv'"),
        ("fit .", 2, "cannot read"),
        ("fit iris --target colour", 2, "no column 'colour'"),
        ("fit iris -C 1 --lam 1", 2, "not both"),
        ("fit iris -C x", 2, "C is 'x'"),
        ("fit iris -C 1,2", 2, "refclf tune"),
        ("fit iris --model lda --kernel rbf", 2, "--kernel does not apply"),
        ("fit iris --class-weight rose=2", 2, "'rose'"),
        ("fit iris -o no/m.json", 2, "No such file or directory"),
        ("fit iris -o a --plot a", 2, "named twice"),
        ("tune iris --jobs 0", 2, "--jobs is 0"),
        ("path iris", 2, "3 classes"),
        ("predict nowhere.json iris", 2, "cannot read"),
        ("fit iris --max-iter 1", 1, "raise --max-iter,"),
        ("fit xor --model perceptron", 1, "raise --max-iter, or ask --model hard-margin"),
        ("fit square --model logistic", 1, "(--lam or -C)"),
        ("tune iris --scoring auc", 2, "--scoring auc is for two"),
        ("tune iris --jobs 2 --kernel rbf --exact", 2, "--exact needs"),
        ("fit iris --target exact=True", 2, "no column 'exact=True'"),
        ("fit xor --model lda --cost 1=2,+1=3", 2, "names a class twice"),
        ("frobnicate", 2, "invalid choice"),
    ],
)
def test_each_failure_has_its_status_and_message(cli, command, status, message):
    result = cli(command)
    assert result[0] == status
    assert message in result[2]
    assert status != 2 or not result[1]


def test_advice_names_arguments_again_after_a_command(cli):
    cli("fit xor")
    with pytest.raises(InputError, match="exact=True needs"):
        SoftMarginSVM(kernel="rbf", exact=True).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("options", ["-C 0.001", "--kernel rbf", "--probability", "--max-iter 2"])
def test_the_training_accuracy_is_that_of_evaluate(cli, options):
    _, fitted, _ = cli(f"fit breast-cancer -o m.json --json {options}")
    _, evaluated, _ = cli("evaluate m.json breast-cancer --json")
    assert json.loads(fitted)["accuracy"] == json.loads(evaluated)["accuracy"] < 1


def test_a_no_in_json_and_in_a_picture(cli):
    status, out, _ = cli("fit xor --model hard-margin --json --plot why.svg")
    assert (status, json.loads(out)["weights"]) == (1, ["1/2"] * 4)
    assert "common point" in Path("why.svg").read_text()


def test_predictions_can_be_printed_as_json(cli):
    Path("d.csv").write_text("x,y\n0,a\nNA,a\n2,b\n")
    cli("fit d.csv --exact -o m.json")
    assert json.loads(cli("predict m.json d.csv --scores --json")[1]) == {
        "classes": ["a", "b"],
        "predictions": ["a", None, "b"],
        "scores": ["-1", None, "1"],
    }


def test_the_data_is_never_overwritten(cli):
    Path("d.csv").write_text("x,y\n0,a\n1,b\n")
    assert cli("fit d.csv -o d.csv")[0] == 2
    assert Path("d.csv").read_text() == "x,y\n0,a\n1,b\n"


def test_help_and_version_are_printed(cli):
    assert cli("--version")[:2] == (0, f"refclf {__version__}\n")
    for command in ("", "fit", "tune", "predict", "evaluate", "verify", "path", "export"):
        assert f"examples:\n  refclf {command}" in cli(f"{command} --help")[1]


def test_jobs_change_nothing(cli):
    command = f"tune {PETALS} --kernel rbf -C 0.1,1 --gamma 0.5,2 --json --plot grid.svg"
    assert cli(command) == cli(f"{command} --jobs 2")
    assert len(json.loads(cli(command)[1])["results"]) == 4


def test_the_lab_on_heart(cli, shared):
    heart = shared / "data/Heart.csv"
    status, _, err = cli(
        "tune --target AHD --kernel rbf --scale standard -C 0.1,1,10 --gamma 0.01,0.1 -o m.json",
        heart,
    )
    assert status == 0
    assert "row names" in err
    assert "left out 6 rows" in err
    assert "of 297" in cli("evaluate m.json --roc roc.svg", heart)[1]
    assert cli("verify m.json", heart)[0] == 0
    rows = cli("predict m.json", heart)[1].splitlines()
    assert (len(rows), rows.count('""')) == (304, 6)


def test_the_libsvm_guide_s_results_are_reproduced(cli, shared):
    assert (
        cli("fit --kernel rbf --scale minmax -C 2 --gamma 2 -o m.json", shared / "data/svmguide1")[
            0
        ]
        == 0
    )
    assert (
        round(
            json.loads(cli("evaluate m.json --json", shared / "data/svmguide1.t")[1])["accuracy"], 3
        )
        == 0.969
    )


def start(*arguments, **options):
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        **options,
    }
    return subprocess.Popen([*REFCLF, *map(str, arguments)], cwd=ROOT, **pipes)


def test_data_can_come_from_standard_input():
    out, _ = start("fit", "-", "--json").communicate(b"x,y\n0,a\n2,b\n")
    assert json.loads(out)["coef"] == pytest.approx([1])


@pytest.mark.skipif(os.name != "posix", reason="pipes, signals and terminals as on Unix")
class TestUnix:
    def test_a_closed_pipe(self, tmp_path):
        (tmp_path / "rows.csv").write_text("1,2\n" * 50_000)
        with start(
            "predict", ROOT / "tests/models/1/soft.json", tmp_path / "rows.csv", "--scores"
        ) as process:
            assert process.stdout.readline() == b"prediction,score\n"
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 0)

    def test_progress_on_a_terminal_and_ctrl_c(self):
        ours, theirs = os.openpty()
        with start(
            "fit",
            "-",
            stderr=theirs,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert b"reading" in os.read(ours, 1000)  # it waits for its input, and says so
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        shown = os.read(ours, 5000)
        assert b"interrupted" in shown
        assert b"Traceback" not in shown
        os.close(ours)
        os.close(theirs)


def test_a_threshold_and_its_costs_are_one_loss(cli):
    fit = "fit penguins --target sex --features body_mass_g --model logistic"
    outputs = []
    for flags in ("--threshold 0.2", "--cost male=4,female=1"):
        assert cli(f"{fit} {flags} -o m.json")[0] == 0
        outputs.append(json.loads(cli("predict m.json penguins --proba --json")[1]))
    rows = [row for row in zip(outputs[0]["predictions"], outputs[0]["probabilities"]) if row[0]]
    assert outputs[0] == outputs[1]
    assert all((guess == "male") == (p[1] > 0.2) for guess, p in rows)
    assert "mean loss" in cli("evaluate m.json penguins")[1]
    assert "--probability" in cli("fit square --threshold 0.2")[2]
    assert [
        cli(f"fit iris --model lda {flags}")[0] for flags in ("--threshold 0.2", "--cost rose=2")
    ] == [2, 2]


def test_json_has_what_the_summary_prints(cli):
    report = json.loads(
        cli("fit penguins --target sex --features body_mass_g --model logistic --json")[1]
    )
    assert report["aic"] == report["deviance"] + 4
    assert report["feature_names"] == ["body_mass_g"]
    assert report["covariance"][1][1] == pytest.approx(report["standard_errors"][1] ** 2)
    assert f"{report['p_values'][1]:.2g}" == "7.1e-13"
    report = json.loads(cli("fit xor --kernel rbf --json")[1])
    assert (report["gamma"], len(report["support_vectors"])) == (0.5, 4)


def test_from_a_gappy_file_to_an_exported_predictor(cli, shared, program):
    heart = shared / "data/Heart.csv"
    flags = "--model logistic --scale standard --impute --cost Yes=4,No=1 --scoring auc"
    status, out, _ = cli(f"tune --target AHD {flags} -o heart.json", heart)
    assert status == 0
    assert "303 rows" in out
    assert "AUC by 5-fold" in out
    assert "filled table, in which 6 missing cells" in cli("verify heart.json", heart)[1]
    expected = cli("predict heart.json", heart)[1].split()[1:]
    assert cli("export heart.json --to python -o heart.py")[0] == 0
    assert len(expected) == 303
    rows = read_table(heart, keep_missing=True).X
    Path("run.py").write_text(f"exec(open('heart.py').read())\nprint(*predict({rows!r}))")
    for python in ([sys.executable, "-I", "-S"], [program("micropython")]):
        assert subprocess.check_output([*python, "run.py"], text=True).split() == expected


def test_a_positive_class_that_sorts_first_is_not_that_of_the_coefficients(cli):
    command = "fit breast-cancer --features 1,2 --model logistic --threshold 0.3 --positive "
    assert "raw scores are in favour of malignant" in cli(command + "benign")[1]
    assert "in favour of" not in cli(command + "malignant")[1]


@pytest.mark.parametrize(("given", "test"), [("0.2", 0.2), ("30", 30)])
def test_fit_scores_the_rows_that_it_holds_out(cli, given, test):
    training, held_out = datasets.load("iris").split(test, seed=3)
    expected = LinearDiscriminant().fit(training.X, training.y).score(held_out.X, held_out.y)
    report = json.loads(cli(f"fit iris --model lda --test {given} --seed 3 --json")[1])
    assert (report["rows"], report["test"]["accuracy"]) == (120, expected)
    assert "On the 30 test rows" in cli(f"fit iris --model lda --test {given}")[1]


@pytest.mark.parametrize("options", ["--test 0", "--test 1.5", "--test 150", "--groups species"])
def test_fit_refuses_a_test_set_that_cannot_be(cli, options):
    assert cli(f"fit iris {options}")[0] == 2
