"""A table is guessed at only when the other reading would be absurd."""

import json
import random
from collections import namedtuple
from pathlib import Path

import pytest

from refclf import (
    InputError,
    LogisticRegression,
    Pipeline,
    export_python,
    read_table,
    read_table_for,
)

from .test_tables import file


def table(**columns):
    """A file with these columns, after one of noise. The default labels are sorted by class."""
    size, draw = len(next(iter(columns.values()))), random.Random(0).random
    labels = columns.pop("y", ["ab"[2 * n >= size] for n in range(size)])
    columns = {"x": [round(draw(), 3) for _ in labels], **columns, "y": labels}
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values())])


def read(options=None, **columns):
    return read_table(file(table(**columns)), **options or {})


def with_missing(count, size):
    return ["NA"] * count + [n % 3 + 0.5 for n in range(size - count)]


@pytest.mark.parametrize(("count", "size"), [(1, 6), (2, 40), (5, 100)])
def test_one_row_in_twenty_or_a_single_row_may_be_left_out(count, size):
    data = read(z=with_missing(count, size))
    assert (len(data.y), data.n_incomplete) == (size - count, count)
    with pytest.raises(InputError, match=r"'z' is missing.*--drop-incomplete.*--impute.*--drop "):
        read(z=with_missing(count + 1, size))
    assert (
        read({"drop_incomplete": True}, z=with_missing(count + 1, size)).n_incomplete == count + 1
    )


def test_a_whole_class_is_never_left_out():
    with pytest.raises(InputError, match="every row of the class 'rare'"):
        read(z=with_missing(1, 41), y=["rare", *"ab" * 20])
    for y in (["NA", "EU", "SA"] * 10, ["NA", *["EU", "SA"] * 20]):
        with pytest.raises(InputError, match="fit with --na ''"):
            read({"keep_missing": True}, y=y)
        assert read({"na": []}, y=y).y == y
    assert read(y=["NA", *["Yes", "No"] * 20]).n_incomplete == 1


def test_evaluating_leaves_out_no_more_than_fitting():
    train = read(z="uv" * 20)
    model = Pipeline(LogisticRegression(C=1)).fit(train.X, train.y)
    assert read_table_for(model, file(table(z=["w", "", *"uv" * 19]))).n_incomplete == 2
    many = table(z=["w", "", "w", "u", *"uv" * 18])
    with pytest.raises(InputError, match=r"never seen in training.*--drop-incomplete"):
        read_table_for(model, file(many))
    assert read_table_for(model, file(many), drop_incomplete=True).n_incomplete == 3
    with pytest.raises(InputError, match="every row of the class 'b'"):
        read_table_for(model, file(table(z=["", *"uv" * 20], y=["b", *"a" * 40])))


@pytest.mark.parametrize(
    "command", ["fit d.csv", "tune d.csv", "evaluate m d.csv", "verify m d.csv"]
)
def test_each_result_counts_the_rows_that_it_left_out(cli, command):
    Path("d.csv").write_text(table(z=with_missing(7, 40)))
    cli("fit d.csv --drop-incomplete -o m")
    assert cli(command)[0] == 2
    assert "left out         7 of 40 rows" in cli(command + " --drop-incomplete")[1]
    assert json.loads(cli(command + " --drop-incomplete --json")[1])["rows_left_out"] == 7


def test_a_last_row_is_totals_only_if_it_holds_totals():
    top = "op,x,y\nmean,1,0\nmax,2,1\nmean,4,1\n"
    assert [len(read_table(file(top + last)).y) for last in ("sum,5,0", "sum,7,2", "Total,9,")] == [
        4,
        3,
        3,
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("encoding", "label"), [("cp1250", "źle"), ("cp1252", "é"), ("gbk", "阳")])
def test_an_encoding_is_never_guessed(encoding, label, newline):
    content = table(y=["a"] * 5000 + [label] * 2).replace("\n", newline).encode(encoding)
    with pytest.raises(InputError, match=r"line 5002 .*--encoding, such as cp1252"):
        read_table(file(content))
    assert read_table(file(content), encoding=encoding).y[-1] == label


@pytest.mark.parametrize(
    "cells",
    [[*"aAbB"] * 10, ["AA"] * 35 + ["Aa"] * 5, ["AA"] * 39 + ["Aa"], ["u v", "uv", "w", "w."] * 10],
)
@pytest.mark.parametrize("name", ["y", "z"])
def test_spellings_that_may_differ_on_purpose_are_asked_about(cells, name):
    def count(**options):
        data = read(options, **{name: cells})
        return len(set(data.y if name == "y" else (x[1] for x in data.X)))

    with pytest.raises(InputError, match=r"--ignore-case.*--categorical"):
        count()
    assert count(categorical=name) == len(set(cells)) == 2 * count(ignore_case=True)


def test_a_stray_spelling_is_merged():
    assert set(read(y=["Yes", "yes.", *["yes", "no"] * 10]).y) == {"yes", "no"}
    assert set(read(y=["1", "+1", "1.0", "0"] * 5).y) == {0, 1}
    with pytest.raises(InputError, match=r"'3\.1'.*'3\.10'.*--categorical"):
        read(y=["3.1", "3.10", "3.9"] * 5)


def test_a_model_whose_levels_differ_in_case_does_not_guess_at_a_new_one():
    train = read({"categorical": "z"}, z="aAb" * 4)
    model = Pipeline(LogisticRegression(C=1)).fit(train.X, train.y)
    with pytest.raises(InputError, match="never seen"):
        model.predict([[0.5, "B"]])


@pytest.mark.parametrize(
    "name",
    ["id", "ID", "patient_id", "PatientID", "userid", "row.names", "Unnamed: 0", "Sample Number"],
)
@pytest.mark.parametrize("form", ["{}", "{}.0", "P{}"])
def test_a_column_named_as_an_identifier_is_no_feature(name, form):
    assert read(**{name: [form.format(n // 4) for n in range(40)]}).features == ["x"]


SHUFFLED = random.Random(0).sample(range(100), 100)


@pytest.mark.parametrize(
    "cells",
    [
        range(1001, 1011),
        range(100, 0, -1),
        [*range(1, 51)] * 2,
        [n // 3 for n in range(120)],
        [n * n for n in range(30)],
        [100 + 7 * n for n in SHUFFLED],
        [300_001 + 53 * n * n for n in SHUFFLED],
        [45_000 + n % 30 for n in SHUFFLED],
    ],
)
def test_values_that_may_identify_rows_are_asked_about(cells):
    with pytest.raises(InputError, match=r"'z' may hold.*--drop.*--features"):
        read(z=cells)
    assert read({"features": ["x", "z"]}, z=cells).features == ["x", "z"]
    assert read({"drop": "x"}, z=cells).features == ["z"]  # the only feature


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("month", [1 + n % 12 for n in range(100)]),
        ("price", [100_000 + 500 * (n * n % 997) for n in SHUFFLED]),
        ("index", [n + 0.5 for n in SHUFFLED]),
        ("row", [n % 5 for n in SHUFFLED]),
        ("paid", [n % 2 for n in SHUFFLED]),
        ("has_id", [n % 2 for n in SHUFFLED]),
        ("class", ["1st", "2nd", "3rd", "4th"] * 5),
        ("state", [f"s{n % 51}" for n in range(1020)]),
    ],
)
def test_ordinary_features_need_no_option(name, cells):
    assert read(**{name: cells}).features == ["x", name]


def test_levels_that_were_kept_apart_are_not_merged_later():
    train = read({"categorical": "z"}, z=["AA", "BB"] * 4)
    model = Pipeline(LogisticRegression(C=1)).fit(train.X, train.y)
    exec(export_python(model), module := {})
    for predict in (model.predict, module["predict"]):
        with pytest.raises(ValueError, match="never seen"):
            predict([[0.5, "Aa"]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": ["AA"] * 145 + ["BB"] * 50 + ["Aa"] * 5}, "--ignore-case"),
        ({"y": ["1E2", "10E1", "5"] * 5}, "--categorical"),
        ({"z": ["001", "01", "1"] * 4}, "leading zeros"),
        ({"z": ["NA", *["ZA", "BW"] * 20]}, "'NA' in column 'z' may be a value"),
        ({"z": [f"{'<' * (n % 3 == 0)}0.{n}" for n in range(60)]}, "'<0.0' is not a finite"),
        ({"mean_id": [n + 0.5 for n in range(9)]}, "may hold identifiers"),
    ],
)
def test_other_cells_with_two_readings_are_asked_about(columns, message):
    with pytest.raises(InputError, match=message):
        read(**columns)


def test_a_row_that_was_cut_short_is_not_taken_for_a_note():
    with pytest.raises(InputError, match="line 4 has 1 cell"):
        read_table(file("g,x,y\nred,1,a\nblue,2,b\nred\nblue,3,b\nred,0,a\n"))


def test_tune_asks_about_rows_that_share_an_identifier(cli):
    Path("d.csv").write_text(table(patient_id=[n // 4 for n in range(40)]))
    status, _, err = cli("tune d.csv")
    assert (status, "--groups" in err) == (2, True)
    assert cli("tune d.csv --groups patient_id")[0] == cli("tune d.csv --drop patient_id")[0] == 0


def test_identifiers_and_forgotten_keys_are_refused_in_python_too():
    model, y, Row = Pipeline(LogisticRegression(C=1)), [0, 1] * 10, namedtuple("Row", "Index a")
    for X, message in [
        ([Row(n, n % 3) for n in range(20)], "'Index' seems to identify"),
        ([[f"name {n}", n % 3] for n in range(20)], "different text in every row"),
        ([{"age": 30 + n, "a": 1} for n in range(19)] + [{"a": 2}], "row 19 lacks 'age'"),
    ]:
        with pytest.raises(InputError, match=message):
            model.fit(X, y)
