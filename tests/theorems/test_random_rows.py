"""Of random programs over rows, nothing false is proved and nothing true refuted.

Each claims that two random ways to compute a number agree, or that one is the larger. The judge is
the same source text, run by Python on fractions at many sizes.
"""

import os
import random
import runpy
from fractions import Fraction

import pytest

from refclf import prove

from .without_numbers import is_proved

PROGRAMS = int(os.environ.get("REFCLF_PROGRAMS", "40"))
TERMS = [
    "u",
    "v",
    "u * v",
    "u * u",
    "abs(u)",
    "max(u, v)",
    "max(0, 1 - u)",
    "1",
    "u - c",
    "(u > v)",
]
TESTS = ["u > 0", "u > v", "u == v", "u * u >= 0", "u > 40", "u < c"]
# Each sets r from the rows a and b. Those in one list agree on one row, or on rows that are alike.
LOOP = "for u, v in zip(a, b):\n    "
WAYS = [
    [
        "r = sum(T for u, v in zip(a, b))",
        f"r = 0\n{LOOP}r += T",
        f"r = 0\n{LOOP}r = T",
        f"r = 0\n{LOOP}r = 2 * r + T",
        f"r = 0\n{LOOP}r += T\n    break",
        f"s = []\n{LOOP}s.append(T)\nr = sum(s)",
        f"s = []\n{LOOP}s.append(T + len(s))\nr = sum(s)",
        "s = list(a)\nfor n in range(len(a)):\n    u, v = s[n], b[n]\n    s[n] = T\nr = sum(s)",
        "s = list(a)\nfor n in range(len(a)):\n    u, v = s[0], b[n]\n    s[n] = T\nr = sum(s)",
        "r = sum(T for u in a for v in b)",
        "r = sum(T for u in a for v in b) / Fraction(1) / len(a)",
        "r = sum(T for m, u in enumerate(a) for n, v in enumerate(b) if m == n)",
        "r = sum(T for m, u in enumerate(a) for n, v in enumerate(b) if m <= n)",
        "r = len(a) * min(T for u, v in zip(a, b))",
        "r = len(a) * max(T for u, v in zip(a, b))",
        "u, v = a[0], b[0]\nr = T",
        "u, v = sum(a), sum(b)\nr = T",
        "u, v = max(zip(a, b), key=lambda row: row[0])\nr = T",
    ],
    [
        "r = sum(T for u, v in zip(a, b) if C)",
        f"r = 0\n{LOOP}if not C:\n        continue\n    r += T",
        f"r = 0\n{LOOP}if not C:\n        break\n    r += T",
        f"r = 0\n{LOOP}if C:\n        r = T",
        "r = sum(T if C else 0 for u, v in zip(a, b))",
        "r = sum(T for u, v in zip(a, b)) * all(C for u, v in zip(a, b))",
        "r = sum(T for u, v in zip(a, b)) * any(C for u, v in zip(a, b))",
        "r = sum(T for u, v in zip([u for u, v in zip(a, b) if C], b))",
        f"r = 0\n{LOOP}if C:\n        return T",
    ],
    [
        "r = int(any(C for u, v in zip(a, b)))",
        "r = int(all(C for u, v in zip(a, b)))",
        "r = len([u for u, v in zip(a, b) if C])",
        "r = max(int(C) for u, v in zip(a, b))",
        f"r = 0\n{LOOP}if C:\n        return 1",
        f"r = 1\n{LOOP}if not C:\n        return 0",
        f"r = 0\n{LOOP}r = int(C)",
    ],
]
SOURCE = """from fractions import Fraction
from refclf.theorems import each_row

def left(a, b, c):
    {}
    return r

def right(a, b, c):
    {}
    return r

def claim(a, b, c):
    return left(a, b, c) {} right(a, b, c)

def statement(c):
    return claim(each_row("a"), each_row("b"), c)
"""


def program(seed, folder):
    draw = random.Random(seed)
    term, test, ways = draw.choice(TERMS), draw.choice(TESTS), draw.choices(WAYS, [3, 2, 1])[0]
    sides = [draw.choice(ways[: draw.choice([2, 99])]), draw.choice(ways)]
    sides = [s.replace("T", f"({term})").replace("C", f"({test})") for s in sides]
    source = SOURCE.format(
        *(s.replace("\n", "\n    ") for s in sides), draw.choice(["==", ">=", "<="])
    )
    (path := folder / f"program_{seed}.py").write_text(source)
    return runpy.run_path(str(path)), source


def data():
    draw = random.Random(0)
    for N in [1, 2, 3, 4, 5, 8, 13, 40] * 25:
        values = draw.choice([range(-2, 3), range(3), range(-60, 61, 20), range(-9, 10)])
        a, b = ([Fraction(draw.choice(values)) for _ in range(N)] for _ in "ab")
        yield a, b, Fraction(draw.choice(values))


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_verdict_is_right(seed, tmp_path):
    names, source = program(seed, tmp_path)
    if is_proved(names["statement"], budget=600_000):
        assert all(names["claim"](*point) for point in data()), source
    elif seed % 4 == 0 and (found := prove(names["statement"]).counterexample):
        assert not names["claim"](**found), source


def test_the_programs_meet_both_verdicts(tmp_path):
    verdicts = [is_proved(program(seed, tmp_path)[0]["statement"], 600_000) for seed in range(12)]
    assert 2 <= sum(verdicts) <= 10
