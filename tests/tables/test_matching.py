"""A model reads later files as it read its own, and answers every record."""

import io

import pytest

from refclf import (
    InputError,
    Pipeline,
    SoftMarginSVM,
    load,
    predict_table,
    read_table,
    read_table_for,
    save,
)

from .test_tables import file, predictions


def trained(content, estimator=None, **options):
    data = read_table(file(content), **options)
    return (estimator or Pipeline(SoftMarginSVM(C=100), "standard")).fit(data.X, data.y)


def answers(model, content, **options):
    return [row[0] for row in predictions(model, content, **options)[0][1:]]


PRICES = "price\ty\n1.200\thi\n1.500\thi\n300\tlo\n200\tlo\n"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PRICES, {"decimal": ","}),
        ("price\tw\ty\n1.200\t0,5\thi\n1.500\t0,5\thi\n300\t0,5\tlo\n200\t0,5\tlo\n", {}),
        ("0,1,2\n9,9,1\n8,7,1\n1,2,0\n0,0,0\n", {"header": True}),
        ("x,y\n1,lo\n2,LO\n8,hi\n9,HI\n", {"ignore_case": True}),
        ("x^y\n9^hi\n8^hi\n1^lo\n2^lo\n", {"delimiter": "^"}),
        ("u,a\nv,b\nv,b\nw,c\nw,c\n", {"header": False}),
        ("region,y\nNA,hi\nNA,hi\nEU,lo\nEU,lo\n", {"na": []}),
    ],
)
def test_a_saved_model_reads_its_own_training_file(content, options, tmp_path):
    save(trained(content, **options), tmp_path / "model.json")
    model, data = load(tmp_path / "model.json"), read_table(file(content), **options)
    assert answers(model, content) == [str(label) for label in data.y]
    again = read_table_for(model, file(content))
    assert (again.X, again.y) == (data.X, data.y)


def test_what_a_new_file_shows_still_wins():
    model = trained(PRICES, decimal=",")
    assert answers(model, "price\n1.400\n250\n") == ["hi", "lo"]
    assert answers(model, "price\n1.400\n250.5\n") == ["lo", "lo"]
    russian = trained("цвет,y\nда,hi\nнет,lo\n".encode("cp1251"), encoding="cp1251")
    assert (
        answers(russian, "цвет\nнет\n")
        == answers(russian, "цвет\nнет\n".encode("utf-16"))
        == answers(russian, "цвет\nнет\n".encode("cp1251"), encoding="cp1251")
        == ["lo"]
    )
    with pytest.raises(InputError, match="--encoding, such as cp1251, as in training"):
        answers(russian, "цвет\nнет\n".encode("cp1251"))


def test_the_spare_column_is_found_or_asked_for():
    model = SoftMarginSVM().fit([[5, 5], [9, 9]], [0, 1])
    assert answers(model, "0,5,5\n1,9,9\n") == answers(model, "5,5,0\n9,9,1\n") == ["0", "1"]
    for content in ("71,5,5\n72,9,9\n", "0,0,5\n1,1,9\n"):
        with pytest.raises(InputError, match="--target"):
            answers(model, content)
    assert answers(model, "71,5,5\n72,9,9\n", target=1) == ["0", "1"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("city,a,b\nRome,1,1\n,,\nOslo,9,9\n", ["n", "", "y"]),
        ("city,a,b\n,,\nOslo,9,9\n,,\n", ["", "y", ""]),
        ("name,city,a,b\nAda,Rome,1,1\nSum,Oslo,9,9\n", ["n", "y"]),
        ("Rome,,\nRome,1,1\nOslo,9,9\n", ["", "n", "y"]),
        (",,\nRome,1,1\nOslo,9,9\n", ["", "n", "y"]),
        ("Rome,1,\nOslo,9,\n", ["", ""]),
        ("a,b,city\n1,1,Rome\nunknown,,\n# a comment\n9,9,Oslo\n", ["n", "", "y"]),
    ],
)
def test_one_row_for_each_record(content, expected):
    assert answers(trained("city,a,b,y\nRome,1,1,n\nOslo,9,9,y\nRome,2,1,n\n"), content) == expected


def test_a_blank_line_in_one_column_is_a_record():
    assert answers(trained("x,y\n1,a\n9,b\n"), "x\n1\n\n9\n\n") == ["a", "", "b"]


def test_a_model_that_imputes_answers_every_row():
    content = "x,g,y\n1,u,a\n2,,a\nNA,u,a\n8,v,b\n9,v,b\n7,v,\n"
    assert "--impute" in read_table(file(content), drop_incomplete=True).notices[0]
    model = trained(content, Pipeline(SoftMarginSVM(C=9), impute=True), keep_missing=True)
    assert read_table_for(model, file(content)).X[1:3] == [[2, None], [None, "u"]]
    rows, notices = predictions(model, content + ",,\n1,w,a\n")
    assert all(label for (label,) in rows)
    assert len(rows) == 9
    assert "filled a cell in 4 rows" in notices


def test_labels_stay_text_on_a_terminal_and_in_a_spreadsheet():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    model = SoftMarginSVM().fit([[0], [9]], ["\x1b[2Ja\n", "\uff1d1+1"])
    predict_table(model, file("0\n9\n"), out := Terminal())
    assert out.getvalue() == "prediction\n\\x1b[2Ja\\n\n'\uff1d1+1\n"


def test_a_header_lower_down_is_pointed_to():
    with pytest.raises(InputError, match=r"lacks 'price'.*--skip"):
        read_table_for(trained("price,y\n9,hi\n1,lo\n"), file("a,b\n1,2\nprice,y\n9,hi\n"))
