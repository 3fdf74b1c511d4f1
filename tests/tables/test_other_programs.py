"""Tables as Weka, Orange, R and others write them."""

import csv
import io

import pytest

from refclf import InputError, Pipeline, SoftMarginSVM, predict_table, read_table

from .test_tables import file

ARFF = """% Invented leaves
@RELATION leaves

@ATTRIBUTE 'leaf width' REAL
@attribute note string
@attribute lobes {1, 2, 'many, or more'}
@ATTRIBUTE kind{ash,NA}
@DATA
1.5,'it\\'s, odd',1,ash
% between rows
2.500, "b", 'many, or more', NA % after one
?,c,2,ash
"""


def test_arff():
    data = read_table(file("%\n" * 300 + ARFF))
    assert (data.features, data.target) == (["leaf width", "lobes"], "kind")
    assert (data.X, data.y) == ([[1.5, "1"], [2.5, "many, or more"]], ["ash", "NA"])
    model = Pipeline(SoftMarginSVM()).fit(data.X, data.y)
    predict_table(model, file(ARFF), out := io.StringIO())
    assert out.getvalue() == 'prediction\nash\nNA\n""\n'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?,c,2,ash", "{0 1.5}", "sparse ARFF"),
        ("?,c,2,ash", "1,c,3,ash", "does not list '3'"),
        ("?,c,2,ash", "1,c,2", "line 12 has 3 cells"),
        ("string", "relational", "type 'relational'"),
        ("@DATA", "", "no @attribute"),
    ],
)
def test_bad_arff(old, new, message):
    with pytest.raises(InputError, match=message):
        read_table(file(ARFF.replace(old, new)))


@pytest.mark.parametrize(
    ("content", "X", "y"),
    [
        (
            "late\tx\tdeck\tname\nd\tc\td\ts\nclass\t\t\tmeta\nno\t1.5\t1\tA\nyes\t2\t2\tB\n",
            [[1.5, "1"], [2, "2"]],
            ["no", "yes"],
        ),
        ("deck\tlate\nd\td\n\tclass\nup\tno\nlow\tyes\n", [["up"], ["low"]], ["no", "yes"]),
        ("x,div\n1,E0\n2,E1\n", [[1], [2]], ["E0", "E1"]),
        ("E0,e5,y\n1,E1,u\n2,E2,v\n", [[1, "E1"], [2, "E2"]], ["u", "v"]),
        ('"x" "y"\n"12" 1 "u"\n"12.1" 2 "v"\n', [[1], [2]], ["u", "v"]),
        ('"x"\t"y"\n"1"\t5\t"u"\n"2"\t6\t\n"3"\t7\t"v"\n', [[5], [7]], ["u", "v"]),
        ('"x" "y"\n"1" 1 "say \\"u\\""\n"2" 2 "5\\" nail"\n', [[1], [2]], ['say "u"', '5" nail']),
        ('"x"\t"y"\n"1"\t1\t"a \\"u\\""\n"2"\t2\t"5\\""\n', [[1], [2]], ['a "u"', '5"']),
        ('x,y\n1,"C:\\dir\\"\n2,v\n', [[1], [2]], ["C:\\dir\\", "v"]),
        ("1 1: 0.5\n0 1: 1 2: 3\n", [[0.5, 0], [1, 3]], [1, 0]),
        ("; made by hand\n! really\nx,z,y\n1,1,u\n2,2,v\n", [[1, 1], [2, 2]], ["u", "v"]),
        ("x,y\n1,u\n2,v\n".encode("utf-32"), [[1], [2]], ["u", "v"]),
    ],
)
def test_forms(content, X, y):
    data = read_table(file(content))
    assert (data.X, data.y) == (X, y)


def test_a_bad_value_in_a_libsvm_file():
    with pytest.raises(InputError, match="finite number"):
        read_table(file("1 1:e5\n0 1:1\n"))


def test_a_very_long_cell():
    before = csv.field_size_limit()
    assert read_table(file(f"x,note,y\n1,{'w' * 140_000},u\n2,b,v\n"), drop=["note"]).X == [
        [1],
        [2],
    ]
    assert csv.field_size_limit() == before


def test_tickets_and_units():
    rows = (
        f"{n % 7},{'K/2 ' if n % 4 == 0 else ''}{10_000 + 37 * n},{n % 3} kg,{n % 2}\n"
        for n in range(80)
    )
    data = read_table(file("age,ticket,load,y\n" + "".join(rows)))
    assert data.features == ["age", "load"]
    assert "left out column 'ticket'" in data.notices[0] and "take the units out" in data.notices[1]
