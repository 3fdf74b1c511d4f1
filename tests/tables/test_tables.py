"""An ordinary file reads as its clean twin; an ambiguous one is refused; none is misread."""

import csv
import gzip
import io
import tracemalloc
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refclf import (
    InputError,
    LogisticRegression,
    Pipeline,
    RefclfError,
    SoftMarginSVM,
    TooLargeError,
    predict_table,
    read_table,
    read_table_for,
)

CLEAN = (
    "size,cost,city,kind\n"
    + "1.5,1200.25,Nîmes,yes\n-2.25,30,Lyon,no\n3,4.5,Lyon,yes\n0.5,-7,Nîmes,no\n"
)
X = [[1.5, 1200.25, "Nîmes"], [-2.25, 30, "Lyon"], [3, 4.5, "Lyon"], [0.5, -7, "Nîmes"]]
LINES = CLEAN.splitlines()
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")


def file(content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode())


def each_line(form):
    return "".join(form.format(line, n or "") + "\n" for n, line in enumerate(LINES))


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "".join("".join(f"{cell:>10}" for cell in line.split(",")) + "\n" for line in LINES),
    "decimal commas": CONTINENTAL,
    "decimal commas, tabs": CONTINENTAL.replace(";", "\t"),
    "decimal commas, spaces": CONTINENTAL.replace(";", "  "),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "thousands, continental": CONTINENTAL.replace("1200,25", "1.200,25"),
    "thousands, narrow space": CONTINENTAL.replace("1200", "1\u202f200"),
    "unicode minus": CLEAN.replace("-", "\u2212"),
    "full-width digits": CLEAN.replace("30", "\uff13\uff10"),
    "sep line": "sep=;\n" + CONTINENTAL,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "title": "Sales, 2024\n\n" + CLEAN,
    "padded titles": "Sales,,,\nExported:,today,,\n,,,\n" + CLEAN,
    "comments": "# from the survey, in May\n" + CLEAN.replace("\n3,", "\n# checked\n3,"),
    "commented header": "# " + CLEAN,
    "totals": CLEAN + "Total,1227.75,Lyon,yes\n",
    "empty last column": each_line("{},").replace("kind,", "kind,notes"),
    "footnote": CLEAN + "Source: the survey,,,\n",
    "empty rows": CLEAN.replace("\n3,", "\n\n,,,\n3,") + ",,,\n\n",
    "empty columns": each_line("{},,"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in LINES),
    "row names": each_line("{1},{0}"),
    "row names without a heading": each_line("{1},{0}")[1:].replace(",", " "),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in LINES),
}


@pytest.fixture(scope="module")
def model():
    data = read_table(file(CLEAN))
    return Pipeline(LogisticRegression(C=1), "standard").fit(data.X, data.y)


def predictions(model, content, **options):
    out = io.StringIO()
    notices = predict_table(model, file(content), out, **options)
    return list(csv.reader(io.StringIO(out.getvalue()))), " ".join(notices)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_its_clean_twin(model, form):
    data = read_table(file(FORMS[form]))
    assert (data.X, data.y, data.features) == (
        X,
        ["yes", "no", "yes", "no"],
        ["size", "cost", "city"],
    )
    # Training skips these lines. Predicting owes each an output row, which is empty.
    rows, expected = (predictions(model, text, scores=True)[0] for text in (FORMS[form], CLEAN))
    for place in {"totals": [5], "footnote": [5], "empty rows": [3, 6]}.get(form, []):
        expected.insert(place, ["", ""])
    assert rows == expected


def test_a_file_without_a_header_goes_by_position(model):
    body = CLEAN.split("\n", 1)[1]
    data = read_table(file(body), target=3)
    assert (data.features, data.y[0], len(data.y)) == (["V1", "V2", "V4"], "Nîmes", 4)
    own = Pipeline(SoftMarginSVM()).fit(data.X, data.y)
    without_target = body.replace("Nîmes,", "").replace("Lyon,", "")
    assert (
        predictions(own, without_target)[0]
        == predictions(own, body)[0]
        == predictions(own, CLEAN)[0]
    )
    rows, notices = predictions(model, body)
    assert rows == predictions(model, CLEAN)[0]
    assert "by position" in notices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN.replace("30", "3o"), "line 3, column 'cost': '3o'"),
        (CLEAN.replace("30", "inf"), "line 3, column 'cost': 'inf'"),
        (CLEAN.replace("30", "3_0"), "'3_0'"),
        (CLEAN.replace("30", "1e999"), "'1e999'"),
        (CLEAN.replace("-2.25", "#DIV/0!"), "line 3, column 'size'"),
        ("a,y\n$1,u\n$2,v\n", r"'\$1'"),
        (CLEAN.replace("30,", ""), "line 3 has 3 cells"),
        (CLEAN.replace("30", "3,0"), "line 3 has 5 cells"),
        (CLEAN.replace("Lyon,no", 'Lyon,"no'), "line 3: a quote"),
        ('a,y\n"1,200",u\n"3,400",v\n', "--decimal"),
        ("a;y\n1.200;u\n3.400;v\n", "--decimal"),
        ("a;y\n1,5;u\n2.5;v\n", "line 3.*--decimal"),
        ("x,2019,y\n1,2,u\n3,4,v\n", "--header or --no-header"),
        ("a,y\n" + "".join(f"{n},{n}.5\n" for n in range(30)), "measurement"),
        ("a,y\n" + "".join(f"{n},name{n}\n" for n in range(30)), "--target"),
        (b"PK\x03\x04rest", "workbook"),
        (b"\x1f\x8b\x08 cut", "cannot read"),
        ("1 1:2 1:3\n", "index 1 appears twice"),
        ("1 1:2\n0 1:3\n1 2 3\n", "line 3: '2' is not index:value"),
        ("1 1:nan\n", "finite"),
        ("1 1:1_0\n", "finite"),
        ("1,2 1:1\n", "labels '1,2'"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(file(content))


def test_options_settle_doubts():
    assert read_table(file("a;y\n1.200;u\n3.400;v\n"), decimal=",").X == [[1200], [3400]]
    assert read_table(file("a;b;y\n1.200;0,5;u\n3.400;1;v\n")).X == [[1200, 0.5], [3400, 1]]
    assert read_table(file("x,2019,y\n1,2,u\n3,4,v\n"), header=True).features == ["x", "2019"]
    assert read_table(file("a,y\n1,u\n3+,U\n2,u\n"), categorical=["a", "y"]).y == ["u", "U", "u"]
    assert [[Fraction(1, 10)], [Fraction(1, 100)]] == read_table(
        file("a,y\n0.1,u\n1e-2,v\n"), exact=True
    ).X
    assert read_table(file("0,1,2\n0.5,1.5,0\n2.5,3.5,1\n")).y == [0, 1]


def test_the_default_target_is_never_a_dropped_column():
    assert read_table(file(CLEAN), drop=["kind"]).target == "city"


def test_labels_that_are_written_differently():
    assert read_table(file("x,y\n1,01\n2,001\n3,01\n")).y == ["01", "001", "01"]
    data = read_table(file("x,y\n" + "1,1.1\n" * 3 + "2,1.10\n3,1.2\n"))
    assert data.y == [1.1] * 4 + [1.2]
    assert "'1.10' as 1.1" in data.notices[0]


def test_a_file_with_no_labels_does_not_get_another_target():
    text = "age,smoker,outcome\n31,yes,\n45,no,\n"
    with pytest.raises(InputError, match="'outcome' is empty"):
        read_table(file(text))
    assert read_table(file(text), "smoker").features == ["age"]
    assert read_table(file(text), drop=["outcome"]).target == "smoker"


def test_headers_that_look_like_something_else():
    assert read_table(file("By,Ann,\nhue,size,y\nr,S,no\ng,M,no\nr,M,yes\n")).features == [
        "hue",
        "size",
    ]
    assert read_table(file("% fat,x,y\n1,2,a\n3,4,b\n")).features == ["% fat", "x"]
    assert read_table(file("x,y,notes\n1,a,\n2,b,\n")).target == "y"
    assert read_table(file("+1 10:30\n")).X == [[0] * 9 + [30]]
    assert read_table(file("1,a,2024-01-01 10:30\n2,b,2024-01-02 11:30\n"), 2).X == [[1], [2]]


def test_predict_shifts_no_column_and_drops_no_row(model):
    with pytest.raises(InputError, match="line 2 has 4 cells"):
        predictions(model, "size,cost,city\n45,7,5,Lyon\n")
    assert (
        len(predictions(model, "id,size,cost,city\n1,1,1,Lyon\n#2,1,1,Lyon\n3,1,1,Lyon\n")[0]) == 4
    )


def test_whatever_is_left_out_gets_a_notice():
    rows = [
        f"{n},p{n},2024-01-{n + 1:02},{100 + n % 5},{'NA' if n == 3 else n % 4},{label}"
        for n, label in enumerate(["no", "Yes", *["no", "yes"] * 5])
    ]
    data = read_table(file("\n".join(["id,name,day,dose,x,y", *rows])))
    assert (data.features, len(data.y), set(data.y)) == (["dose", "x"], 11, {"no", "yes"})
    for part in (
        "'id': it holds row names or identifiers",
        "'name': with 12",
        "'day': it holds dates",
        "1 row, the first on line 5: 'x' is missing",
        "'Yes' as 'yes'",
    ):
        assert part in " ".join(data.notices)


def test_predict_keeps_a_row_for_each_row(model):
    rows, notices = predictions(
        model,
        "CITY,extra,cost,size\nNîmes,x,1200.25,1.5\nParis,x,1,1\nLyon,,?,1\nlyon,,30,-2.25\n",
        proba=True,
    )
    clean = predictions(model, CLEAN, proba=True)[0]
    assert rows == [["prediction", "p(no)", "p(yes)"], clean[1], [""] * 3, [""] * 3, clean[2]]
    assert "2 rows" in notices
    assert "'Paris'" in notices
    assert "'cost' is missing" in notices
    with pytest.raises(InputError, match="lacks 'cost'"):
        predictions(model, "size,city\n1,Lyon\n")


def test_a_file_of_one_column_is_read():
    data = read_table(file("x,y\n1,a\n2,a\n8,b\n9,b\n"))
    model = SoftMarginSVM().fit(data.X, data.y)
    assert predictions(model, 'x\n1,5\n""\n8,5\n')[0] == [["prediction"], ["a"], [""], ["b"]]
    assert predictions(model, "4,1\n4,9\n", decimal=",", scores=True) == predictions(
        model, "4.1\n4.9\n", scores=True
    )
    assert predictions(model, "1\n9\n")[0] == [["prediction"], ["a"], ["b"]]


def test_formulas_stay_text():
    model = SoftMarginSVM().fit([[0], [3], [6]], ["-1", "=1+1", "@a,\n"])
    rows, _ = predictions(model, "0\n3\n6\n", scores=True)
    assert [row[0] for row in rows[1:]] == ["-1", "'=1+1", "'@a,\n"]
    assert rows[0][2] == "score(=1+1)"


def test_libsvm_s_optional_forms_are_read():
    data = read_table(
        file("\ufeff# made by hand\r\n+1 qid:3 2:5 0:1 # note\r\n\r\n-1\r\n1.0 1:2 2:7\r\n")
    )
    assert (data.X, data.y) == ([[1, 0, 5], [0, 0, 0], [0, 2, 7]], [1, -1, 1])
    model = SoftMarginSVM().fit(data.X, data.y)
    assert read_table_for(model, file("1 1:2 2:7\n")).X == [
        [0, 2, 7]
    ]  # the base stays with the model


def test_a_new_libsvm_feature_counts_in_an_rbf_distance():
    narrow, wide = (read_table(file(f"0 1:0 {more}\n1 1:1\n0 1:3\n")) for more in ("", "3:0"))
    models = [
        Pipeline(SoftMarginSVM(kernel="rbf", gamma=0.5)).fit(d.X, d.y) for d in (narrow, wide)
    ]
    scores = [float(predictions(m, "1 1:1 2:0.3 3:0.4\n", scores=True)[0][1][1]) for m in models]
    assert scores[0] == pytest.approx(scores[1], rel=1e-14) != models[0].decision_function([[1]])[0]


@pytest.mark.parametrize(
    "content",
    [
        b"1 2000000000:1\n0 1:1\n",
        gzip.compress(b"0" * 10**7) * 300,
        gzip.compress(b"# " + b"x" * 10**5 + b"\n") * 10**4,
    ],
    ids=["index", "one line", "many lines"],
)
def test_limits_come_before_memory(content):
    tracemalloc.start()
    with pytest.raises(RefclfError, match="limit"):
        read_table(file(content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_predict_streams(model):
    source = file(LINES[0] + "\n" + (LINES[1] + "\n") * 20_000)

    class Watcher(io.StringIO):
        first_write_at = None

        def write(self, text):
            self.first_write_at = self.first_write_at or source.tell()
            return super().write(text)

    predict_table(model, source, out := Watcher())
    assert out.first_write_at < source.tell() / 4
    assert out.getvalue().count("\n") == 20_001


numbers = st.floats(allow_nan=False, allow_infinity=False)
words = st.text("ab é\"',;\n", min_size=1, max_size=5).map(lambda text: f"w{text}z")


@settings(max_examples=10 * settings().max_examples)
@given(
    st.lists(st.tuples(numbers, numbers, words), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_any_written_table_reads_back(rows, delimiter, encoding, newline, has_commas):
    rows = [(0.5, 0.25, "wz"), *rows]
    cells = [
        [repr(v).replace(".", "," if has_commas else ".") for v in row[:2]] + [row[2]]
        for row in rows
    ]
    csv.writer(out := io.StringIO(), delimiter=delimiter, lineterminator=newline).writerows(
        [["u", "v", "y"], *cells]
    )
    data = read_table(file(out.getvalue().encode(encoding)), categorical=["y"])
    assert [(*x, label) for x, label in zip(data.X, data.y)] == rows


@given(
    st.lists(
        st.tuples(st.integers(-1, 1), st.dictionaries(st.integers(1, 6), numbers, min_size=1)),
        min_size=1,
        max_size=4,
    )
)
def test_write_then_read_libsvm(rows):
    data = read_table(
        file("".join(f"{y} {' '.join(f'{j}:{v!r}' for j, v in x.items())}\n" for y, x in rows))
    )
    assert [[x.get(j + 1, 0) for j in range(len(data.features))] for _, x in rows] == data.X
    assert data.y == [y for y, _ in rows]


PIECES = [
    b"1",
    b"0",
    b"2.5",
    b"1:2",
    b"a",
    b"size",
    b"NA",
    b",",
    b",",
    b";",
    b" ",
    b"\t",
    b"\n",
    b"\n",
    b"\r",
    b'"',
    b"#",
    b"\xff\xfe",
    b"\x81",
    b"\0",
    b"e",
    b"-",
]


@settings(max_examples=25 * settings().max_examples)
@given(
    st.one_of(st.binary(max_size=60), st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
)
def test_any_bytes_give_a_result_or_an_error(model, content):
    with suppress(RefclfError):
        data = read_table(file(content))
        assert len(data.X) == len(data.y) > 0
        assert {len(x) for x in data.X} == {len(data.features)}
    with suppress(RefclfError):
        assert predictions(model, content)[0][0] == ["prediction"]
    with suppress(RefclfError):
        assert read_table_for(model, file(content)).y


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("data/Auto.data", {"target": "origin"}, (392, 7)),
        ("data/Heart.csv", {}, (297, 13)),
        ("data/SAheart.data", {}, (462, 9)),
        ("data/breast-cancer-wisconsin.data", {"drop": [1]}, (683, 9)),
        ("data/iris_uci.csv", {}, (150, 4)),
        ("data/penguins_raw.csv", {"target": "Species", "drop": [15, 16, 17]}, (333, 10)),
        ("data/svmguide2", {}, (391, 20)),
        ("awkward/csvkit_mac_newlines.csv", {"categorical": ["a"]}, (2, 2)),
        ("awkward/csvkit_test_utf16_little.csv", {"categorical": ["c"]}, (2, 2)),
        ("awkward/csvkit_test_utf8_bom.csv", {"target": "foo", "drop": ["baz"]}, (2, 1)),
        (
            "awkward/datatable_semicolon_latin1.csv",
            {"target": "Straße", "encoding": "cp1252"},
            (4, 2),
        ),
        ("awkward/pytorchltr_qid.txt", {}, (39, 45)),
        ("awkward/sparkcsv_comments.csv", {"target": 1}, (3, 4)),
        ("awkward/spectrum_comma_in_quotes.csv", {}, (1, 4)),
        ("awkward/spectrum_newlines_crlf.csv", {"categorical": ["a"]}, (3, 2)),
        ("awkward/spectrum_quotes_and_newlines.csv", {"categorical": ["b"]}, (2, 1)),
        ("awkward/tribuo_test-bom.csv", {"features": ["A"]}, (6, 1)),
        (
            "awkward/tribuo_test-missingoutput.csv",
            {"target": "R1", "drop": ["R2"], "drop_incomplete": True},
            (3, 4),
        ),
        ("awkward/tribuo_zero_based.libsvm", {}, (9, 7)),
    ],
)
def test_files_from_the_wild(shared, name, options, shape):
    data = read_table(shared / name, **options)
    assert (len(data.y), len(data.features)) == shape


def test_a_short_row_from_the_wild(shared):
    with pytest.raises(InputError, match="line 5 has 3 cells"):
        read_table(shared / "awkward/sparkcsv_cars.csv")


def test_too_many_levels_are_refused():
    with pytest.raises(TooLargeError, match="1,001 levels"):
        Pipeline(SoftMarginSVM()).fit(
            [[f"v{n}"] for n in range(1001)], [n % 2 for n in range(1001)]
        )


def test_joined_files_read_as_one():
    data = read_table(file(CLEAN + CLEAN))
    assert (data.X, data.notices) == (X + X, ["skipped repeated header on line 6"])


def test_a_row_that_only_looks_like_the_header_is_kept():
    assert len(read_table(file("0,1\n2,0\n0,1\n3,0\n"), header=True).y) == 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, {"skip": 9}, "nothing after line 9; lower --skip"),
        ("a,b\n1,2\n" + CLEAN, {}, "line 3 has 4 cells.*--skip"),
        (CLEAN, {"groups": "kind", "target": "kind"}, "'kind' is the target"),
        (CLEAN.replace("30,Lyon", "30,NA"), {"groups": "city"}, "line 3 lacks its group, 'city'"),
    ],
)
def test_skip_and_groups_are_named_where_they_are_the_cause(content, options, message):
    with pytest.raises(InputError, match=message):
        read_table(file(content), **options)
