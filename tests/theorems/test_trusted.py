"""The trusted file refuses a bad certificate, whatever the search offers. So does z3."""

import math
import random
from fractions import Fraction
from functools import partial

import pytest

from proofs.replay import is_an_impossible_sum, is_unsatisfiable
from refclf.theorems import real
from refclf.theorems.core.algebra import Atom, Formula, alone, bounds
from refclf.theorems.core.paths import (
    ANY,
    AT_LEAST_ZERO,
    NEGATIVE,
    POSITIVE,
    Path,
    is_contradiction,
)
from refclf.theorems.core.reals import Run, within
from refclf.theorems.core.rules import compare_squares, exp_is_convex, exp_rises, mean_value
from refclf.theorems.core.runs import SymbolicRun, every_path
from refclf.theorems.search.searcher import Searcher

X = alone(Atom.named("x"))


@pytest.fixture
def algebra():
    with within(Run(None, Path(Searcher(), 10**6, []))):
        x = Formula.of(X)
        yield x, x + Formula(1)


def test_each_condition_on_a_contradiction(algebra):
    x, after = algebra
    terms, minus = [x, after * Formula(-1), Formula(1)], Formula(-1)
    facts = {X: AT_LEAST_ZERO, after.expanded: NEGATIVE}
    assert is_contradiction(terms, facts)
    assert not is_contradiction(terms[:2], facts)  # no sum of zero
    assert not is_contradiction(terms, {**facts, X: ANY})  # a term may be negative
    assert not is_contradiction([x, x * minus], {X: frozenset({0})})  # none is positive
    assert not is_contradiction([x**-1, minus], {X: POSITIVE})
    assert not is_contradiction([], facts)


class Liar(Searcher):
    def quotient(self, p, f):
        return p

    def contradiction(self, facts):
        return [Formula(1), *(Formula(random.choice([-1, 1]), [(f, 1)]) for f in facts)]

    def rescue(self, run):
        x = Formula.of(X)
        run.path.close([Formula(1), Formula(-1)])
        exp_is_convex(run.path, Formula(0))
        exp_rises(run.path, x**-1)
        compare_squares(run.path, x, x + Formula(1))
        mean_value(run.path, x**-1, Atom.named("x"), Formula(1), NEGATIVE)


def test_a_search_that_lies_proves_nothing():
    def statement():
        x = real("x")
        return x != 0 and x / (1 + x * x) + 1 > 0

    assert any(
        run.failure for run in every_path(partial(SymbolicRun, statement, checks=[]), Liar(), 10**6)
    )


@pytest.mark.parametrize("function", ["exp", "log", "sqrt"])
@pytest.mark.parametrize("x", [Fraction(1, 3), 1, 2, 4, Fraction(700, 3)])
def test_bounds_hold_the_value_strictly(function, x, algebra):
    (low, high), (near_low, near_high) = bounds(function, x, x, 8), bounds(function, x, x, 60)
    assert low < near_low < near_high < high
    assert low < getattr(math, function)(x) < high


def test_z3_can_disagree(algebra):
    pytest.importorskip("z3", reason="install the extra 'peers'")
    after = algebra[1].expanded
    assert is_unsatisfiable([(X, AT_LEAST_ZERO), (after, NEGATIVE)])
    assert is_unsatisfiable([(X, NEGATIVE), (after, POSITIVE)]) is False


def test_z3_can_reject_a_sum(algebra):
    pytest.importorskip("z3", reason="install the extra 'peers'")
    x, after = algebra
    terms = [x, after * Formula(-1), Formula(1)]
    facts = [(X, AT_LEAST_ZERO), (after.expanded, NEGATIVE)]
    assert is_an_impossible_sum(terms, facts)
    assert is_an_impossible_sum(terms[:2], facts) is False  # it is not zero
    assert is_an_impossible_sum(terms, facts[1:]) is False  # x may be negative
