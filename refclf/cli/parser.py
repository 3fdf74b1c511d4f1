"""The commands and their options."""

from __future__ import annotations

from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    RawDescriptionHelpFormatter,
)

from .. import __version__
from ..datasets import NAMES
from ..inputs.encoder import SCALES
from .choices import MODELS, VALUED, as_flag


def _share_or_count(text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a share, such as 0.25, nor a count") from None


def _fit(parser: ArgumentParser) -> None:
    _add_training(parser)
    held_out = "hold out this share or count of the rows, and score the model on them"
    parser.add_argument("--test", type=_share_or_count, metavar="SHARE_OR_COUNT", help=held_out)
    together = "keep rows that agree in this column on one side of --test"
    parser.add_argument("--groups", metavar="COLUMN", help=together)
    parser.add_argument("--plot-features", metavar="A,B", help="the two features to draw")
    _add_model(parser, "the model")


def _tune(parser: ArgumentParser) -> None:
    from ..model_selection import SCORERS

    _add_training(parser)
    add = parser.add_argument
    add("--folds", type=int, default=5, metavar="K", help="default: 5")
    add("--jobs", type=int, default=1, metavar="N", help="processes to run folds in (default: 1)")
    add("--scoring", choices=list(SCORERS), default="accuracy", help="default: accuracy")
    add("--groups", metavar="COLUMN", help="keep rows that agree in this column in one fold")
    _add_model(parser, "the model (numbers may be lists, as in -C 0.1,1,10)")


def _predict(parser: ArgumentParser) -> None:
    _add_model_file(parser)
    _add_data(parser, is_labelled=False)
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="a column to pass over, if a message asks")
    add("--proba", action="store_true", help="add the probability of each class")
    add("--scores", action="store_true", help="add the decision function")
    _add_decision(parser)


def _evaluate(parser: ArgumentParser) -> None:
    _add_model_file(parser)
    _add_data(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the labels (default: as in training)")
    parser.add_argument("--roc", metavar="FILE.svg", help="draw the ROC curve, for two classes")
    _add_decision(parser)


def _verify(parser: ArgumentParser) -> None:
    _add_model_file(parser)
    _add_data(parser)
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="the labels (default: as in training)")
    add("--tol", type=float, help="the largest duality gap to accept (default: the model's own)")
    add("-C", help="grade the model, such as one of LIBSVM's, against the problem with this C")


def _path(parser: ArgumentParser) -> None:
    _add_data(parser)
    add = parser.add_argument
    add("--plot", metavar="FILE.svg", help="draw the result")
    add("--no-intercept", action="store_true", help="keep the plane through the origin")
    add("--exact", action="store_true", help="print even long fractions in full")
    _add_columns(parser)


def _export(parser: ArgumentParser) -> None:
    _add_model_file(parser)
    parser.add_argument("--to", choices=("python", "libsvm"), required=True)
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def _textbook(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


# The function that adds each command's options, with the command's purpose and examples.
_COMMANDS = {
    _fit: (
        "fit a classifier and print its summary",
        "fit iris --kernel rbf --scale standard",
        "fit islr-9-3 --model hard-margin --exact --plot margin.svg",
        "fit heart.csv --target AHD --model logistic -o model.json",
    ),
    _tune: (
        "cross-validate a grid of settings, and refit the best",
        "tune iris --kernel rbf --scale standard -C 0.1,1,10 --gamma 0.5,1 -o model.json",
    ),
    _predict: (
        "write a CSV row of predictions for each row of data",
        "predict model.json new.csv --proba > predictions.csv",
    ),
    _evaluate: ("measure a model on labelled data", "evaluate model.json test.csv --roc roc.svg"),
    _verify: (
        "check a model's certificate against its training data",
        "verify model.json train.csv",
        "verify train.model train.svm -C 10",
    ),
    _path: (
        "print the soft margin for every lam, down to the hard margin",
        "path islr-9-3 --plot path.svg",
    ),
    _export: (
        "write a model as a Python module or a LIBSVM model file",
        "export model.json --to python -o classifier.py",
    ),
    _textbook: (
        "write the textbook as one module, which also trains on MicroPython",
        "textbook -o textbook.py",
    ),
}


def build_parser(wanted: str | None) -> ArgumentParser:
    """If `wanted` names a command, the others are left out, so that it starts sooner."""
    parser = ArgumentParser(
        prog="refclf",
        description="Classification in pure Python, with answers that can be checked.",
        epilog=_examples([examples[0] for _, *examples in _COMMANDS.values()])
        + "\n\nexit status: 0 done, 1 the answer is no, 2 bad usage or input",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"refclf {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add_options, (purpose, *examples) in _COMMANDS.items():
        name = add_options.__name__.lstrip("_")
        if name != wanted and any(f.__name__ == f"_{wanted}" for f in _COMMANDS):
            continue
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=_examples(examples),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        add_options(command)
    return parser


def _examples(examples: list[str]) -> str:
    return "examples:" + "".join(f"\n  refclf {example}" for example in examples)


def _add_model_file(parser: ArgumentParser) -> None:
    parser.add_argument("model_file", metavar="MODEL", help="refclf's JSON, or a LIBSVM model file")


def _add_data(parser: ArgumentParser, is_labelled: bool = True) -> None:
    add = parser.add_argument
    sources = f"a CSV-like, ARFF or LIBSVM file, - for standard input, or one of {', '.join(NAMES)}"
    add("data", metavar="DATA", help=sources)
    add("--json", action="store_true", help="print one JSON object instead of text")
    if is_labelled:
        add("--drop-incomplete", action="store_true", help="leave out all rows with a missing cell")
    _add_reading(parser)


def _add_training(parser: ArgumentParser) -> None:
    _add_data(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the fitted model here")
    parser.add_argument("--plot", metavar="FILE.svg", help="draw the result")
    _add_decision(parser)
    _add_columns(parser)


def _add_decision(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--positive", metavar="LABEL", help="the positive class (default: as saved, or the last)")
    add("--threshold", type=float, metavar="P", help="predict that class above this probability")
    add("--cost", metavar="COSTS", help="of getting a row of each class wrong: yes=4,no=1")


def _add_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns, by name or by number from 1").add_argument
    add("--target", metavar="COLUMN", help="the labels (default: the last column)")
    add("--features", metavar="A,B", action="append", help="use only these")
    add("--drop", metavar="A,B", action="append", help="leave these out")
    add("--categorical", metavar="A,B", action="append", help="read these as text, as written")


def _add_model(parser: ArgumentParser, heading: str) -> None:
    add = parser.add_argument_group(heading).add_argument
    add("--model", choices=list(MODELS), default="svm", help="default: svm, the soft margin")
    scales = "standard: to mean 0 and deviation 1; minmax: to [-1, 1]"
    add("--scale", choices=list(SCALES), default="none", help=scales)
    for name, purpose in VALUED.items():
        add(as_flag(name), help=purpose)
    add("--no-intercept", action="store_true", help="keep the plane through the origin")
    add("--class-weight", metavar="WEIGHTS", help="balanced, or as in yes=3,no=1")
    add("--probability", action="store_true", help="calibrate the svm, for predict --proba")
    add("--exact", action="store_true", help="read decimals as decimals, and solve in fractions")
    add("--impute", action="store_true", help="keep rows with missing cells, and fill them")
    add("--seed", type=int, default=0, help="for test rows, folds and calibration (default: 0)")


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading DATA, if a message asks").add_argument
    add("--delimiter", help="one character, tab or space")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--na", metavar="A,B", action="append", help="the cells that mean missing, if not empty")
    add("--skip", type=int, default=0, metavar="N", help="pass over the first N lines")
    add("--encoding", help="of a file that is not Unicode, such as cp1252 from Excel")
    add("--ignore-case", action="store_true", help="merge labels and levels that differ in case")
