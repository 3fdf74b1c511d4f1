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


def test_arff_types_are_obeyed():
    data = read_table(file("%\n" * 300 + ARFF))
    assert (data.features, data.target) == (["leaf width", "lobes"], "kind")
    assert (data.X, data.y) == ([[1.5, "1"], [2.5, "many, or more"]], ["ash", "NA"])
    model = Pipeline(SoftMarginSVM()).fit(data.X, data.y)
    predict_table(model, file(ARFF), out := io.StringIO())
    assert out.getvalue() == 'prediction\nash\nNA\n""\n'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?,c,2,ash", "{4 1.5}", "not a sparse ARFF row"),
        ("?,c,2,ash", "1,c,3,ash", "does not list '3'"),
        ("?,c,2,ash", "1,c,2", "line 12 has 3 cells"),
        ("string", "relational", "type 'relational'"),
        ("@DATA", "", "not an @attribute"),
    ],
)
def test_bad_arff_is_refused_with_its_cause(old, new, message):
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
def test_each_form_reads_as_its_clean_twin(content, X, y):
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


def test_tickets_are_left_out_and_units_are_asked_about():
    rows = (
        f"{n % 7},{'K/2 ' if n % 4 == 0 else ''}{10_000 + 37 * n},{n % 3} kg,{n % 2}\n"
        for n in range(80)
    )
    content = "age,ticket,load,y\n" + "".join(rows)
    with pytest.raises(InputError, match="'load' holds amounts with units"):
        read_table(file(content))
    data = read_table(file(content), categorical="load")
    assert data.features == ["age", "load"]
    assert "left out column 'ticket'" in data.notices[0]


def test_sparse_arff_with_weights_and_a_quoted_question_mark():
    top = "@relation r\n@attribute k {u,v}\n@attribute n real\n@attribute m {'?',w}\n@data\n"
    dense = read_table(file(top + "u,0,'?'\nv,2,'?'\nu,3,w\nv,?,w\n"), "k")
    sparse = read_table(file(top + "{}\n{0 v, 1 2}, {1}\n{1 3,2 'w'} % c\n{0 v,1 ?}\n"), "k")
    assert dense.X == sparse.X == [[0, "?"], [2, "?"], [3, "w"]]
    assert dense.y == sparse.y
    for weighted in ("{0 v, 1 2}, {5}", "u,0,w,{0.5}", "u 0 w {2} % two"):
        with pytest.raises(InputError, match="line 6 has the weight"):
            read_table(file(top + weighted), "k")


@pytest.mark.parametrize(
    ("levels", "rows"),
    [
        ("{u,v}", "1 u p\n2 v q"),
        ("{u,v}", "1,,u,p\n2,v,q,"),
        ("{u v}", "1,u,p\n2,v,q"),
        ("{u,v} % was {u,v,w}", "1,u,p % it's\n2,v,q"),
        ("{u,v}", "1,u,p\n2,v,q\nNaN,u,p"),
    ],
)
def test_arff_is_split_as_weka_splits_it(levels, rows):
    top = f"@relation r\n@attribute a real\n@attribute b {levels}\n@attribute c {{p,q}}\n@data\n"
    data = read_table(file(top + rows))
    assert (data.X, data.y) == ([[1, "u"], [2, "v"]], ["p", "q"])


ROWS = "1.5\t1\ta\n2.5\t2\tb\n"


@pytest.mark.parametrize(
    "content",
    [
        "x\tg\ty\nc\td\td\n\n" + ROWS,
        "x\tg\ty\ncontinuous\tdiscrete\tdiscrete\n" + ROWS,
        "x\tg\ty\nnumeric\tcategorical\tcategorical\n\t\tclass\n" + ROWS,
        "x\tg\ty\n\td\td\n\t\tclass\n" + ROWS + "~\t1\ta\n",
        "x\tg\ty\nc\td\td\n\t\tclass\n" + ROWS + "3.5\t1\n",
        "x,g,y\nc,d,d\n,,class\n" + ROWS.replace("\t", ","),
        "cD#y\tC#x\tiD#leak\tD#g\tm#note\na\t1.5\tu\t1\tp\nb\t2.5\tv\t2\tq\n",
    ],
)
def test_what_orange_declares_is_obeyed(content):
    data = read_table(file(content))
    assert (data.features, data.X, data.y) == (["x", "g"], [[1.5, "1"], [2.5, "2"]], ["a", "b"])


def test_orange_s_weights_are_refused_unless_they_are_dropped():
    content = "x\tw\ty\nc\tc\td\n\tweight\tclass\n" + ROWS
    with pytest.raises(InputError, match="'w' as the rows' weights"):
        read_table(file(content))
    assert read_table(file(content), drop="w").features == ["x"]


@pytest.mark.parametrize("delimiter", [",", " ", "\t", "; "])
def test_single_quotes_are_no_part_of_a_cell(delimiter):
    rows = [["'x'", "'home town'", "'y'"], ["1", "'Ayr, UK'", "'a'"], ["2", "O'Fallon", "'it''s'"]]
    data = read_table(file("".join(delimiter.join(row) + "\n" for row in rows)))
    assert data.features == ["x", "home town"]
    assert (data.X, data.y) == ([[1, "Ayr, UK"], [2, "O'Fallon"]], ["a", "it's"])


def test_orange_lists_levels_as_a_type():
    data = read_table(file("k\ta\tb\nu v\tp q\tr s\nclass\tunit=m\t\n" + "u\tp\tr\nv\tq\ts\n" * 2))
    assert (data.target, data.y, data.X[0]) == ("k", ["u", "v"] * 2, ["p", "r"])


def test_a_header_that_is_one_cell_short():
    subset = read_table(file('"a","k"\n"61",5,0\n"70",6,1\n"72",9,1\n'))
    assert (subset.X, subset.y) == ([[5], [6], [9]], [0, 1, 1])
    classes = read_table(file(";;; a note\n\na,b\n\nU,1.5,2\nU,2.5,3\nV,3.5,1\n"), target=1)
    assert (classes.features, classes.y) == (["a", "b"], ["U", "U", "V"])


def test_skip_reaches_a_second_header_and_keeps_line_numbers():
    text = "X1,X2,Y\nrent,age,late\n4,2,0\n5,3,1\n7,1,0\n"
    with pytest.raises(InputError, match=r"line 2 looks like a second header.*--skip 1"):
        read_table(file(text))
    assert read_table(file(text), skip=1).features == ["rent", "age"]
    with pytest.raises(InputError, match="line 306 has 2 cells"):
        read_table(file('"junk;\n' * 300 + text + "1,2\n"), skip=301)
    with pytest.raises(InputError, match="skip is -1"):
        read_table(file(text), skip=-1)
