"""Of random programs nothing false is proved, and nothing true refuted.

The judge is the same source text, run on fractions or on decimals of 80 digits.
"""

import math
import os
import random
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from itertools import product

import pytest

from refclf import prove

PROGRAMS = int(os.environ.get("REFCLF_PROGRAMS", "40"))
RATIONAL = [
    "({} + {})",
    "({} - {})",
    "({} * {})",
    "({} / (1 + ({})**2))",
    "max({}, {})",
    "min({}, {})",
    "abs({})",
    "({})**2",
    "({} if {} == {} else x)",
]
SMOOTH = ["exp(min({}, n(3)))", "log(1 + ({})**2)", "sqrt(({})**2 + 1)", "log(1 + exp(x))"]
LEAVES = ["x", "y", "x", "y", "n(1)", "n(-2)", "n(41)"]
# Each is true whatever a and b are. A slip makes it false, or not, somewhere.
LAWS = [
    "max(a, b) + min(a, b) == a + b",
    "(a - b)**2 >= 0",
    "a * a + b * b >= 2 * a * b",
    "abs(a + b) <= abs(a) + abs(b)",
    "abs(a * b) == abs(a) * abs(b)",
    "(a < b) == (2 * a < a + b)",
]
SMOOTH_LAWS = ["sqrt(a * a) == abs(a)", "(a < b) == (log(1 + exp(a)) < log(1 + exp(b)))"]
SLIPS = [(">=", ">"), ("<=", "<"), ("+", "-"), ("abs(a)", "a"), ("2 *", "n(41) *"), ("max", "min")]
GRID = [Fraction(k, 2) for k in (*range(-6, 7), 81, 82, 83, -82)]


def expression(draw, depth, forms):
    if depth == 0:
        return draw.choice(LEAVES)
    form = draw.choice(forms)
    parts = (expression(draw, draw.randrange(depth), forms) for _ in range(form.count("{}")))
    return form.format(*parts)


def program(seed):
    """Its source, and whether it is true by construction."""
    draw, is_smooth = random.Random(seed), seed % 2
    forms = RATIONAL[: 8 if is_smooth else 9] + SMOOTH * is_smooth
    a, b = (expression(draw, 2, forms) for _ in "ab")
    law = claim = draw.choice(LAWS + SMOOTH_LAWS * is_smooth)
    if seed % 3 == 1:
        claim = law.replace(*draw.choice([slip for slip in SLIPS if slip[0] in law]), 1)
    elif seed % 3 == 2:  # false at few points, or none
        claim = (
            f"a {draw.choice(['<', '<=', '!='])} b + n(41) or a > b + n({draw.choice([41, 42])})"
        )
    return f"lambda x, y: (lambda a, b: {claim})({a}, {b})", claim == law


def holds(source, point, digits=80):
    if not any(name in source for name in ("exp", "log", "sqrt")):
        return eval(source, {"n": Fraction})(*point)
    with localcontext(Context(digits, Emax=10**17, Emin=-(10**17))):
        names = {"n": Decimal, "exp": Decimal.exp, "log": Decimal.ln, "sqrt": Decimal.sqrt}
        return eval(source, names)(*(Decimal(v.numerator) / v.denominator for v in point))


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_verdict_is_right(seed):
    source, is_law = program(seed)
    outcome = prove(eval(source, {**vars(math), "n": int}))
    if outcome.status == "refuted":
        assert not is_law, source
        point = list(outcome.counterexample.values())
        # At a tie, decimals may round to either side.
        assert not all(holds(source, point, digits) for digits in range(500, 520)), source
    elif outcome.status == "proved" and not is_law:
        for point in product(GRID, repeat=2):
            assert any(holds(source, point, digits) for digits in range(80, 100)), (source, point)
    else:
        assert outcome.status == "proved" or "Unknown" in outcome.reason


def test_the_programs_meet_both_verdicts():
    found = {prove(eval(program(seed)[0], {**vars(math), "n": int})).status for seed in range(5)}
    assert found >= {"proved", "refuted"}
