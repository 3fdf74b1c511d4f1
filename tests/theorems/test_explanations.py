"""An outcome can be read, and says no more than was shown."""

import copy
import math
import pickle
import random
import subprocess
import sys

import pytest

from refclf import hinge, prove
from refclf.theorems import any_vector, assume, derivative, each_row, positive, real

from ..samples import ROOT


def steps(statement):
    return prove(statement).explain().splitlines()[2:]


def test_each_case_has_its_own_steps():
    assert steps(lambda m: hinge(m) >= 1 - m) == [
        "  Where m >= 1:",
        "    It says that 0 >= 1 - m: the difference is m - 1.",
        "  Where m < 1:",
        "    Both sides are 1 - m.",
    ]


def test_a_premise_that_is_not_needed_is_left_out():
    def statement(a, b, idle):
        assume(idle > 7)
        assume(a > 1)
        assume(b > a)
        assert b > 1

    text = "\n".join(steps(statement))
    assert "a > 1" in text and "idle" not in text


def test_a_proof_about_sums_is_in_the_statements_own_names():
    def statement():
        loss = each_row("loss", positive)
        return min(loss) * len(loss) <= sum(loss)

    text = prove(statement).explain()
    assert "min_n(loss[n]) <= loss[n] (a minimum is at most each term)." in text
    assert "#" not in text and len(text.splitlines()) < 12


def test_a_refutation_gives_its_data_and_its_line():
    def statement():
        v = any_vector("v")
        assert sum(v) >= 0

    assert prove(statement).explain().splitlines()[1].endswith(": assert sum(v) >= 0")
    assert "v = [-1]" in prove(statement).reason


def test_a_notebook_shows_the_explanation_as_text():
    html = prove(lambda: (x := real("<b>")) * x >= 0 and x < x + 1)._repr_html_()
    assert html.startswith("<pre>Proved") and "<b>" not in html


def test_an_explanation_survives_pickling():
    outcome = prove(lambda m: hinge(m) >= 0)
    assert pickle.loads(pickle.dumps(outcome)).explain() == outcome.explain()


def forgets_an_else(m):
    if m > 0:
        return True


@pytest.mark.parametrize(
    "statement",
    [
        lambda m: forgets_an_else(m) and hinge(m) < 1,
        lambda x: x * x + random.random() > 1e-9,
        lambda x: x * x + random.Random().random() > 1e-9,
        lambda x: x * x + random.randint(0, 10**6) > 0,
        lambda x: x * math.erf(6) == x,
        lambda x: math.cos(math.pi / 2) * x == 0,
        lambda x: x * (1 - sum([0.7, 0.2, 0.1])) == 0 and x * (1 - (0.7 + 0.2 + 0.1)) == 0,
    ],
)
def test_in_doubt_nothing_is_decided(statement):
    assert prove(statement).reason.startswith("Unknown, so nothing was decided")


def test_a_copy_of_a_real_has_its_derivative():
    assert prove(lambda x: derivative(copy.deepcopy([x])[0], x) == 1)


@pytest.mark.parametrize(
    "slip", ["assert [x > 0]", "assert (x > 0, 'x')", "x > 0", "assert [v > 0 for v in [x]]"]
)
def test_a_slip_is_seen_where_there_is_no_source(slip):
    job = (
        f"from refclf import prove\ndef f(x):\n assert x * x >= 0\n {slip}\nprint(prove(f).status)"
    )
    done = subprocess.run(
        [sys.executable, "-"], input=job, text=True, capture_output=True, cwd=ROOT
    )
    assert done.stdout == "unknown\n"


def test_a_value_of_math_is_rounded_down_exactly():
    assert prove(lambda x: x + math.floor(math.log(1000, 10)) == x + 3)
