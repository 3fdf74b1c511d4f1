"""Theorems for every N, every p and any number of classes, and the words that they use."""

from functools import wraps
from inspect import Signature

from refclf.theorems import any_vector, assume, attained, each_row, real, termwise
from refclf.theorems.prover import Attempt
from refclf.theorems.sampling import SIZES
from refclf.theorems.sized_words import any_class, each_class, sampled_size

from . import ledger

__all__ = [
    "any_class",
    "any_vector",
    "attained",
    "each_class",
    "each_row",
    "sampled_size",
    "termwise",
]


def let(name, value, is_such):
    """A real of which only this is known. `value` shows that there is one."""
    assert is_such(value)
    if sampled_size():
        return value
    x = real(name)
    assume(is_such(x))
    return x


def for_any_size(statement):
    """A test that proves its body for any size. Numbers must meet its premises at most sizes."""

    @wraps(statement)
    def test():
        attempt = Attempt(statement)
        ledger.note(attempt.outcome(), ledger.ANY_SIZE)
        met = attempt.numbers.sizes_met
        assert len(met) > len(SIZES) / 2, f"its premises were met only at {met}"

    test.__signature__ = Signature()
    return test
