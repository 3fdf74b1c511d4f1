"""What each rule gives is true of numbers, by an evaluator that shares no code with the rules."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest

from refclf.theorems.any_size import quantifiers
from refclf.theorems.any_size.sums import (
    COLUMN,
    ROW,
    Index,
    by_cases,
    least,
    node,
    nodes,
    renamed,
    same,
    total,
)
from refclf.theorems.core.algebra import Atom, Formula, of_atom
from refclf.theorems.core.paths import ANY, AT_LEAST_ZERO, POSITIVE, Path
from refclf.theorems.core.reals import Run, current, within
from refclf.theorems.core.rules import compare_squares, mean_value, slope
from refclf.theorems.core.runs import branches
from refclf.theorems.search.searcher import Searcher

n, m, j = Index.of(ROW, "_a"), Index.of(ROW, "_b"), Index.of(COLUMN, "_c")
X = Atom.named("x")
ONE = Formula(1)
SEEDS = range(30)


@pytest.fixture(autouse=True)
def path():
    with within(Run(None, Path(Searcher(), 10**8, []))):
        yield current().path


class World:
    """Small data, with a seeded value for each name."""

    def __init__(self, seed, **values):
        self.draw, self.values = random.Random(seed), {(k,): v for k, v in values.items()}
        self.sizes = {ROW: self.draw.randint(1, 3), COLUMN: self.draw.randint(1, 3)}

    def formula(self, x, at):
        def poly(f):
            return sum(c * math.prod(self.atom(a, at) ** k for a, k in term) for term, c in f)

        return x.c * math.prod(poly(f) ** k for f, k in x.powers)

    def atom(self, a, at):
        if a.function:
            return getattr(math, a.function)(self.formula(a.argument, at))
        head, places = getattr(a, "head", a), [at[i] for i in getattr(a, "indices", ())]
        if head in ("#sum", "#min"):
            ranges = product(*(range(self.sizes[i.kind]) for i in a.bound))
            terms = [self.formula(a.parts[0], {**at, **dict(zip(a.bound, k))}) for k in ranges]
            return sum(terms) if head == "#sum" else min(terms)
        if head == "#if":
            return self.formula(a.parts[1 if self.has(a.parts[0], a.signs, at) else 2], at)
        if head == "#same":
            return Fraction(places[0] == places[1])
        if head in ("#N", "#p"):
            return Fraction(self.sizes[ROW if head == "#N" else COLUMN])
        return self.values.setdefault((head, *places), Fraction(self.draw.randint(-3, 3)))

    def has(self, x, signs, at):
        value = self.formula(x, at)
        return (value > 0) - (value < 0) in signs

    def places(self, *indices):
        ranges = product(*(range(self.sizes[i.kind]) for i in indices))
        return [dict(zip(indices, k)) for k in ranges]


def any_term(draw, depth=3):
    if not depth:
        leaves = [
            node("a", [n]),
            node("a", [m]),
            node("X", [n, j]),
            node("X", [m, j]),
            node("w", [j]),
        ]
        return draw.choice([*leaves, same(n, m), of_atom(X), Formula(2)])
    u, v, i = any_term(draw, depth - 1), any_term(draw, depth - 1), draw.choice([n, m, j])
    ways = [
        lambda: u + v,
        lambda: u * v,
        lambda: u * (ONE + v**2) ** -1,
        lambda: total(i, u * v),
        lambda: least(i, u) - v,
        lambda: by_cases(u, draw.choice([POSITIVE, AT_LEAST_ZERO]), v, any_term(draw, 0)),
    ]
    return draw.choice(ways)()


@pytest.mark.parametrize("seed", range(100))
def test_a_sum_is_the_sum_of_its_terms(seed):
    term, world = any_term(random.Random(seed)), World(seed)
    for at, i in product(world.places(n, m, j), (n, j)):
        terms = [world.formula(term, {**at, **own}) for own in world.places(i)]
        assert world.formula(total(i, term), at) == sum(terms)
        assert world.formula(least(i, term), at) == min(terms)


@pytest.mark.parametrize("seed", range(100))
def test_renaming_an_index_changes_only_where_it_points(seed):
    term, world = any_term(random.Random(seed)), World(seed)
    for at in world.places(n, m, j):
        assert world.formula(renamed(term, {n: m}), at) == world.formula(term, {**at, n: at[m]})


def some_branch_is_true(rule, world, ways):
    """A rule is sound if, for any data, one of its branches holds with some witnesses."""
    return any(
        all(world.has(x, signs, at) for x, signs in path.decisions)
        and all(world.has(of_atom(a) - x, {0}, at) for a, x in path.solved.items())
        for path, _ in branches(rule, 10**7)
        if not path.ended
        for at in ways(path)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rules_for_rows_hold_of_data(seed):
    draw, world = random.Random(seed), World(seed)
    term = any_term(draw, 2)

    def rules():
        quantifiers.add_up_squares([n, m], term)
        quantifiers.add_up(n, [term**2, ONE], lambda: None, 10**6)
        for atom in nodes(least(n, term) + term + same(n, m)):
            quantifiers.bound_below(atom, m)
            quantifiers.identify(atom, nodes(node("a", [n]) + node("a", [m])))
            quantifiers.unfold(atom)

    for at in world.places(n, m, j):

        def with_witnesses(path, at=at):
            formulas = [*(x for x, _ in path.decisions), *path.solved.values()]
            new = sorted({i for x in formulas for a in nodes(x) for i in a.free} - {*at})
            return [{**at, **more} for more in world.places(*new)]

        assert some_branch_is_true(rules, world, with_witnesses)


def test_a_sum_with_a_term_that_may_be_negative_gets_no_sign():
    assert not quantifiers.add_up(n, [node("a", [n])], lambda: None, 10**6)


def any_function(draw, path, depth=2):
    if not depth:
        return draw.choice([of_atom(X), of_atom(X) - ONE, Formula(2)])
    u, v = any_function(draw, path, depth - 1), any_function(draw, path, depth - 1)
    above_0 = ONE + u**2
    ways = [
        lambda: u - v,
        lambda: u * v,
        lambda: v * above_0**-1,
        lambda: path.exp(u * above_0**-1),
    ]
    ways += [lambda f=f: v * of_atom(Atom.applied(f, above_0)) for f in ("log", "sqrt")]
    return draw.choice(ways)()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slope_is_the_limit_of_differences(seed, path):
    f, h = any_function(random.Random(seed), path), 2**-14

    def at(x, g=f):
        return World(0, x=x).formula(g, {})

    for x in (-0.75, 0.25, 1.5):
        # A central difference is off by h^2 / 6 of the third derivative, and by rounding over h.
        third = max(abs(at(t, slope(slope(slope(f, X), X), X))) for t in (x - h, x, x + h))
        bound = h * h * third + 2**-44 * (1 + abs(at(x))) / h
        assert abs((at(x + h) - at(x - h)) / (2 * h) - at(x, slope(f, X))) <= bound


@pytest.mark.parametrize("power", [-2, -1, 2, 3])
@pytest.mark.parametrize("hoped", [POSITIVE, ANY - POSITIVE])
def test_the_mean_value_rule_holds_of_numbers_even_across_a_pole(power, hoped):
    def rule():
        mean_value(current().path, of_atom(X) ** power, X, ONE, hoped)

    for x in map(Fraction, (-2, -1, 1, 3)):
        worlds = [World(0, x=x, c=Fraction(k, 4)) for k in range(-8, 13)]
        assert any(
            some_branch_is_true(rule, world, lambda _: [{}])
            for world in worlds
            if power > 0 or world.values["c",] or x < 0
        )


def test_squaring_holds_of_numbers():
    a, b = of_atom(X), of_atom(Atom.named("y")) - ONE
    for x, y in product(map(Fraction, range(-2, 4)), repeat=2):
        world = World(0, x=x, y=y)

        def rule():
            current().path.holds(a - b, POSITIVE)
            compare_squares(current().path, a, b)

        assert some_branch_is_true(rule, world, lambda _: [{}])
