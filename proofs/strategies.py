"""Data that has a property by construction. Nothing here filters."""

from fractions import Fraction
from random import Random
from typing import NamedTuple

from hypothesis import strategies as st

from refclf import Hyperplane


class Data(NamedTuple):
    X: list
    y: list  # -1 and +1, both present


small = st.integers(-3, 3)
rationals = st.builds(Fraction, st.integers(-24, 24), st.integers(1, 6))
lams = st.sampled_from([Fraction(k, 60) for k in (1, 6, 12, 15, 20, 30, 60, 120, 160, 240, 480)])
signs = st.sampled_from([-1, 1])
dimensions = st.sampled_from([2, 1, 3])
sizes = st.sampled_from([3, 5, 0, 1, 2, 7, 10, 12])  # how many rows there are besides the first two
# Scores at which a link is neither flat nor lost in rounding.
scores = st.builds(lambda k, sign: sign * 10 ** (k / 1000), st.integers(-2999, 1600), signs)


def vectors(p, entries=small):
    return st.lists(entries, min_size=p, max_size=p)


@st.composite
def nonzero_vectors(draw, p):
    v = draw(vectors(p))
    v[draw(st.integers(0, p - 1))] = draw(signs) * draw(st.integers(1, 3))
    return v


@st.composite
def planes(draw, p):
    return Hyperplane(draw(nonzero_vectors(p)), draw(rationals))


@st.composite
def distributions(draw, size, least=0):
    weights = draw(vectors(size, st.integers(least, 6)))
    weights[draw(st.integers(0, size - 1))] += 1
    return [Fraction(w, sum(weights)) for w in weights]


def _shuffled(draw, X, y):
    order = draw(st.permutations(range(len(y))))
    return Data([X[n] for n in order], [y[n] for n in order])


@st.composite
def separable(draw, through_origin=False, p=None):
    """Labelled by the side of a plane, with a point on each side and none on it."""
    p = p or draw(dimensions)
    plane = Hyperplane(draw(nonzero_vectors(p)))
    drawn = [x if plane.side(x) else plane.coef for x in draw(vectors(draw(sizes), vectors(p)))]
    X = [*drawn, plane.coef, [-c for c in plane.coef]]
    shift = [0] * p if through_origin else draw(vectors(p))
    return _shuffled(draw, [[a + b for a, b in zip(x, shift)] for x in X], [*map(plane.side, X)])


@st.composite
def degenerate(draw, p=None, entries=st.integers(-1, 1)):  # noqa: B008
    """Any labels on a tiny grid: repeats, contradictions, and many points on one line."""
    p = p or draw(dimensions)
    y = [-1, 1, *draw(vectors(draw(sizes), signs))]
    return _shuffled(draw, [draw(vectors(p, entries)) for _ in y], y)


@st.composite
def overlapping(draw, p=None):
    """A point of one class lies midway between two of the other."""
    X, y = draw(degenerate(p, small))
    step, sign = draw(vectors(len(X[0]))), y[0]
    ends = [[a + k * b for a, b in zip(X[0], step)] for k in (-1, 1)]
    return _shuffled(draw, X + ends, [*y, -sign, -sign])


def any_data(p=None):
    return st.one_of(degenerate(p), degenerate(p, small), separable(p=p), overlapping(p))


@st.composite
def with_plane(draw, data):
    """Data, and some plane in the same space."""
    X, y = draw(data)
    return X, y, draw(planes(len(X[0])))


@st.composite
def with_intercept_or_not(draw):
    """Data that a hard margin can separate, and whether it needs the intercept."""
    intercept = draw(st.booleans())
    return *draw(separable(through_origin=not intercept)), intercept


@st.composite
def weighted_classes(draw):
    """Three classes, and whole weights, with some above 1 and perhaps some at 0."""
    p, more = draw(dimensions), min(draw(sizes), 6)
    y = [*"abc", *draw(vectors(more, st.sampled_from("abc")))]
    weights = [2, 1, 3, *draw(vectors(more, st.integers(0, 3)))]
    return draw(vectors(len(y), vectors(p))), y, weights


@st.composite
def wide(draw, most_rows=24):
    """Up to eight columns. The entries are few, so that there are ties."""
    p = draw(st.sampled_from([8, 5, 4, 2]))
    y = [-1, 1, *draw(vectors(draw(st.sampled_from([most_rows - 2, 7, 3])), signs))]
    X = draw(vectors(len(y), vectors(p, st.integers(-2, 2))))
    corners = [[int(j == n % p) for j in range(p)] for n in range(len(y))]  # no column is idle
    return Data([[a + b for a, b in zip(*pair)] for pair in zip(X, corners)], y)


@st.composite
def thin(draw, least=300, most=500):
    """A margin of about 1 / k beside rows of length k, which makes for a long run."""
    k, sign = draw(st.integers(least, most)), draw(signs)
    return Data([[k, k + 1], [k, k], [k + 1, k + 3]], [sign, -sign, sign])


@st.composite
def simplices(draw):
    """Up to eight columns, with a row on each axis and one opposite: all are support vectors."""
    p = draw(st.sampled_from([8, 5, 3]))
    X = [[draw(st.integers(8, 9)) * (i == j) for j in range(p)] for i in range(p)]
    return _shuffled(draw, [*X, [-1] * p], [1] * p + [-1])


@st.composite
def many_classes(draw, least=0):
    """A distribution over five to nine classes, often with ties."""
    return draw(distributions(draw(st.sampled_from([9, 5, 6])), least))


@st.composite
def inexact(draw, data):
    """The same data in tenths, thirds or sevenths, which floats cannot hold."""
    (X, y), unit = draw(data), draw(st.sampled_from([0.1, 1 / 3, 0.7, 1 / 7]))
    return Data([[unit * x_j for x_j in x] for x in X], y)


@st.composite
def badly_scaled(draw):
    """A matrix with one entry of size 1 in each row and column. The others are tiny, and not 0."""
    p = draw(st.sampled_from([2, 3, 5]))
    tiny = st.builds(lambda s, k: s * 10.0**-k, signs, st.sampled_from([20, 2, 9, 14, 100]))
    return [
        [1.0 if j == k else draw(tiny) for j in range(p)] for k in draw(st.permutations(range(p)))
    ]


# Floats whose squares overflow or vanish.
extremes = st.builds(lambda k, e: k * 10.0**e, st.integers(1, 9), st.sampled_from([200, -200, 0]))
# In each list, the numbers and their text sort differently.
unlike_text = st.sampled_from([[2, 10, 33], [-2, -1, 1], [9, 10, 100], [2.5, 10.0, 11.0]])


@st.composite
def tall(draw):
    """Hundreds of rows. A seed stands for them, since to draw each would be slow."""
    seeded, N = Random(draw(st.integers(0, 999))), draw(st.sampled_from([300, 520, 1100]))
    X = [[seeded.randint(-9, 9), seeded.randint(-9, 9)] for _ in range(N)]
    return Data(X, [1 if x[0] + seeded.randint(-6, 6) > 0 else -1 for x in X])
