"""The commands and their options."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from collections.abc import Callable

from .. import __version__
from ..datasets import NAMES
from ..inputs.encoder import SCALES
from .choices import MODELS, VALUED, as_flag

_COMMANDS = {
    "fit": (
        "fit a classifier and print its summary",
        "fit iris --kernel rbf --scale standard",
        "fit islr-9-3 --model hard-margin --exact --plot margin.svg",
        "fit heart.csv --target AHD --model logistic -o model.json",
    ),
    "tune": (
        "cross-validate a grid of settings, and refit the best",
        "tune iris --kernel rbf --scale standard -C 0.1,1,10 --gamma 0.5,1 -o model.json",
    ),
    "predict": (
        "write a CSV row of predictions for each row of data",
        "predict model.json new.csv --proba > predictions.csv",
    ),
    "evaluate": ("measure a model on labelled data", "evaluate model.json test.csv --roc roc.svg"),
    "verify": (
        "check a model's certificate against its training data",
        "verify model.json train.csv",
        "verify train.model train.svm -C 10",
    ),
    "path": (
        "print the soft margin for every lam, down to the hard margin",
        "path islr-9-3 --plot path.svg",
    ),
    "export": (
        "write a model as a Python module or a LIBSVM model file",
        "export model.json --to python -o classifier.py",
    ),
    "textbook": (
        "write the textbook as one module, which also trains on MicroPython",
        "textbook -o textbook.py",
    ),
}


def build_parser(first: str = "") -> ArgumentParser:
    """If the `first` argument names a command, the others need not be built."""
    parser = ArgumentParser(
        prog="refclf",
        description="Classification in pure Python, with answers that can be checked.",
        epilog=_examples([examples[0] for _, *examples in _COMMANDS.values()])
        + "\n\nexit status: 0 done, 1 the answer is no, 2 bad usage or input",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"refclf {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, *examples) in _COMMANDS.items():
        if first in _COMMANDS and name != first:
            continue
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=_examples(examples),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name == "textbook":
            command.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
            continue
        _add_files(command.add_argument, name)
        if name == "tune":
            _add_cross_validation(command.add_argument)
        if name in ("fit", "tune", "predict", "evaluate"):
            _add_decision(command.add_argument)
        _add_own_options(command.add_argument, name)
        if name in ("fit", "tune", "path"):
            _add_columns(
                command.add_argument_group("columns, by name or by number from 1").add_argument
            )
        if name in ("fit", "tune"):
            lists = " (numbers may be lists, as in -C 0.1,1,10)" if name == "tune" else ""
            _add_model(command.add_argument_group(f"the model{lists}").add_argument)
        if name != "export":
            _add_reading(command.add_argument_group("reading DATA, if a message asks").add_argument)
    return parser


def _examples(examples: list[str]) -> str:
    return "examples:" + "".join(f"\n  refclf {example}" for example in examples)


def _add_files(add: Callable[..., object], name: str) -> None:
    if name not in ("fit", "tune", "path"):
        add("model_file", metavar="MODEL", help="refclf's JSON, or a LIBSVM model file")
    if name != "export":
        add(
            "data",
            metavar="DATA",
            help="a CSV-like, ARFF or LIBSVM file, - for standard input, or one of "
            f"{', '.join(NAMES)}",
        )
    if name in ("fit", "tune"):
        add("-o", "--output", metavar="MODEL", help="save the fitted model here")
    if name in ("fit", "tune", "path"):
        add("--plot", metavar="FILE.svg", help="draw the result")
    if name == "fit":
        add(
            "--plot-features",
            metavar="A,B",
            help="the two features to draw (default: two that show the model well)",
        )


def _add_cross_validation(add: Callable[..., object]) -> None:
    from ..evaluation.scoring import SCORERS  # no other command needs the metrics

    add("--folds", type=int, default=5, metavar="K", help="default: 5")
    add("--jobs", type=int, default=1, metavar="N", help="processes to run folds in (default: 1)")
    add(
        "--scoring",
        choices=list(SCORERS),
        default="accuracy",
        help="what to choose by (default: accuracy)",
    )
    add("--groups", metavar="COLUMN", help="keep rows that agree in this column in one fold")


def _add_decision(add: Callable[..., object]) -> None:
    add(
        "--positive",
        metavar="LABEL",
        help="the positive class (default: the model's, or the last in order)",
    )
    add("--threshold", type=float, metavar="P", help="predict it above this probability")
    add("--cost", metavar="COSTS", help="of getting a row of each class wrong: yes=4,no=1")


def _add_own_options(add: Callable[..., object], name: str) -> None:
    if name == "verify":
        add("--tol", type=float, help="the pass mark for the gap (default: the model's own)")
        add("-C", help="grade the model, such as one of LIBSVM's, against the problem with this C")
    if name == "predict":
        add("--target", metavar="COLUMN", help="a column to pass over, if a message asks")
        add("--proba", action="store_true", help="add the probability of each class")
        add("--scores", action="store_true", help="add the decision function")
    if name in ("evaluate", "verify"):
        add("--target", metavar="COLUMN", help="the labels (default: as in training)")
    if name not in ("predict", "export"):
        add(
            "--drop-incomplete", action="store_true", help="leave out every row with a missing cell"
        )
    if name == "evaluate":
        add("--roc", metavar="FILE.svg", help="draw the ROC curve, for two classes")
    if name == "path":
        add("--no-intercept", action="store_true", help="keep the plane through the origin")
        add("--exact", action="store_true", help="print even long fractions in full")
    if name == "export":
        add("--to", choices=("python", "libsvm"), required=True)
        add("-o", "--output", metavar="FILE", help="default: standard output")
    if name != "export":
        add("--json", action="store_true", help="print one JSON object instead of text")


def _add_columns(add: Callable[..., object]) -> None:
    add("--target", metavar="COLUMN", help="the labels (default: the last column)")
    add("--features", metavar="A,B", action="append", help="use only these")
    add("--drop", metavar="A,B", action="append", help="leave these out")
    add(
        "--categorical",
        metavar="A,B",
        action="append",
        help="read these as text, exactly as written",
    )


def _add_model(add: Callable[..., object]) -> None:
    add("--model", choices=list(MODELS), default="svm", help="default: svm, the soft margin")
    add(
        "--scale",
        choices=list(SCALES),
        default="none",
        help="standard: to mean 0 and deviation 1; minmax: to [-1, 1]",
    )
    for name, purpose in VALUED.items():
        add(as_flag(name), help=purpose)
    add("--no-intercept", action="store_true", help="keep the plane through the origin")
    add("--class-weight", metavar="WEIGHTS", help="balanced, or as in yes=3,no=1")
    add("--probability", action="store_true", help="calibrate the svm, for predict --proba")
    add("--exact", action="store_true", help="read decimals as decimals, and solve in fractions")
    add("--impute", action="store_true", help="keep rows with missing cells, and fill them")
    add("--seed", type=int, default=0, help="for folds and calibration (default: 0)")


def _add_reading(add: Callable[..., object]) -> None:
    add("--delimiter", help="one character, tab or space")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add(
        "--na",
        metavar="A,B",
        action="append",
        help="the cells that mean missing, besides an empty one",
    )
    add("--skip", type=int, default=0, metavar="N", help="pass over the first N lines")
    add("--encoding", help="of a file that is not Unicode, such as cp1252 from Excel")
    add("--ignore-case", action="store_true", help="merge labels and levels that differ in case")
