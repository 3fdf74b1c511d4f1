"""Where floats give out, and numbers that are not Python's own."""

import struct
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import inf
from random import Random

import pytest
from pytest import approx

from refclf import InputError, NotSeparableError
from refclf.textbook import (
    RBF,
    Linear,
    Polynomial,
    coordinate_steps,
    maximal_margin,
    newton_steps,
    perceptron_steps,
    smo_steps,
    subgradient_steps,
)

SIGNS = [-1, -1, 1, -1, 1, 1]


class Single(float):
    """A float that rounds to single precision at each operation."""

    def __new__(cls, value):
        return super().__new__(cls, *struct.unpack("f", struct.pack("f", value)))


for name in ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv"):
    exact = getattr(float, f"__{name}__")
    setattr(Single, f"__{name}__", lambda a, b, exact=exact: Single(exact(a, b)))


@pytest.mark.parametrize("steps", [coordinate_steps, smo_steps])
@pytest.mark.parametrize("seed", range(3))
def test_steps_end_in_single_precision(steps, seed):
    draw, y = Random(seed).gauss, [-1, 1] * 6
    X = [[draw(y_n / 2, 1), draw(0, 1)] for y_n in y]
    taken = list(islice(steps(X, y, Single(1), lambda x, z: Single(RBF()(x, z)), tol=0), 2000))
    *_, best = islice(steps(X, y, 1, RBF(), tol=0), 5000)
    assert len(taken) < 2000
    assert taken[-1].dual == approx(best.dual, rel=len(y) * 2**-23)


@pytest.mark.parametrize("offset", [0, 1e3, 1e5, 1e6, 1e7, 1e8, 1.7e9, 1e12])
def test_an_offset_changes_nothing_or_is_named(offset):
    X = [[offset + t] for t in range(6)]
    for steps, field, best in [
        (smo_steps(X, SIGNS, 1), "dual", 26 / 9),
        (smo_steps(X[1:3], SIGNS[1:3], inf), "dual", 2),
        (newton_steps(X, [s > 0 for s in SIGNS]), "objective", 2.47799),
    ]:
        try:
            *_, last = islice(steps, 5000)
        except InputError as error:
            assert offset > 1e5
            assert "offset" in str(error)
        else:
            assert getattr(last, field) == approx(best, abs=1e-2 if offset > 1e5 else 1e-4)


def test_a_row_at_the_origin():
    assert [step.alpha for step in coordinate_steps([[0]], [1], 3)] == [[3]]
    with pytest.raises(NotSeparableError, match="row 0 is at the origin"):
        next(coordinate_steps([[0]], [1], inf))


def test_decimals_count_as_fractions():
    def answers(kind):
        X, y, half = [[kind("0.1")], [kind("0.7")], [kind("2")]], [-1, 1, 1], kind("0.5")
        return [
            maximal_margin(X, y),
            next(perceptron_steps(X, y)),
            next(newton_steps(X, [0, 1, 1], half)),
            next(subgradient_steps(X, y, half)),
            next(smo_steps(X, y, half, Polynomial(2, half, half))),
            next(coordinate_steps(X, y, half, RBF())),
        ]

    assert answers(Decimal) == answers(Fraction)


def test_numpy_scalars_do_not_wrap_round():
    numpy = pytest.importorskip("numpy")
    assert Linear()([numpy.uint8(200)], [numpy.uint8(200)]) == 40_000
