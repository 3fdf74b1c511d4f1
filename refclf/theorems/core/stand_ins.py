"""Putting the true exp, log and the rest in place of those of `math`, and taking them away again.

A stand-in is the function of `math` itself in any thread that is not proving. A function that is
missed here cannot do harm: given a real, it asks for a float, and the proof stops.
"""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from math import inf
from types import FunctionType
from typing import Any, cast

from .constants import applied
from .reals import MATH, NOW, ROUNDS, rounds

Swaps = dict[int, object]  # by the id of what is to be replaced


def _stand_in(rounding: Callable[..., object], true: Callable[..., object]) -> object:
    @wraps(rounding)
    def function(*arguments: Any, **keywords: Any) -> object:
        is_import = sys._getframe(1).f_code.co_name == "<module>"  # its constants outlive the proof
        is_infinite = any(type(x) is float and not -inf < x < inf for x in arguments)
        if NOW.run is None or is_import or is_infinite:
            return rounding(*arguments, **keywords)
        if true is rounds:
            rounds(rounding.__name__)
        listed = (list(x) if hasattr(type(x), "__iter__") else x for x in arguments)
        return applied(partial(rounding, **keywords), partial(true, **keywords), *listed)

    return function


_TRUE = {
    **MATH,
    **{name: rounds for name in [*ROUNDS.split(), "cbrt", "exp2"] if name in dir(math)},
}
_PAIRS = [(getattr(math, name), _stand_in(getattr(math, name), f)) for name, f in _TRUE.items()]
_IN: Swaps = {id(own): stand_in for own, stand_in in _PAIRS}
_OUT: Swaps = {id(stand_in): own for own, stand_in in _PAIRS}
_LOCK = threading.RLock()
_CHANGED: dict[int, object] = {}  # namespaces, and what is in them
_PROOFS: list[None] = []  # one for each that is under way, in any thread


def stand_in_for(function: object) -> Callable[..., object] | None:
    """If it is a function of `math` that has a stand-in, or is that stand-in."""
    found = function if id(function) in _OUT else _IN.get(id(function))
    return cast("Callable[..., object] | None", found)


@contextmanager
def true_functions(statement: object) -> Iterator[None]:
    """Replace them in `math` and in the statement's closure. The last proof to end undoes it."""
    try:
        with _LOCK:
            _PROOFS.append(None)
            replace_in(vars(math))
            replace_in(statement)
            loaded = set(sys.modules)
        yield
    finally:
        with _LOCK:
            _PROOFS.pop()
            for name in set(sys.modules) - loaded:  # these may have imported a stand-in
                replace_in(getattr(sys.modules[name], "__dict__", None))
            while _CHANGED and not _PROOFS:
                _swap(_CHANGED.popitem()[1], _OUT)


def replace_in(holder: object) -> None:
    """In a namespace or a function, and in the functions that it holds."""
    with _LOCK:
        if id(holder) not in _CHANGED:
            _CHANGED[id(holder)] = holder
            for inner in _swap(holder, _IN):
                if issubclass(type(inner), (FunctionType, partial)):
                    replace_in(inner)


def _swap(holder: Any, swaps: Swaps) -> list[object]:
    """Make the replacements, and return all that it holds."""
    held: list[object] = []

    def swapped(value: object) -> object:
        held.append(value)
        return swaps.get(id(value), value)

    if isinstance(holder, dict):
        holder.update({k: new for k, v in list(holder.items()) if (new := swapped(v)) is not v})
    elif isinstance(holder, partial):
        held.append(holder.func)
    elif isinstance(holder, FunctionType):
        if any([swapped(value) is not value for value in holder.__defaults__ or ()]):  # noqa: C419
            holder.__defaults__ = tuple(map(swapped, holder.__defaults__ or ()))
        held += _swap(holder.__kwdefaults__, swaps)
        for cell in holder.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                if (new := swapped(cell.cell_contents)) is not cell.cell_contents:
                    cell.cell_contents = new
    return held
