"""The values that a statement may take from outside, and their attributes.

None of them can run code, or change, except where the interpreter sees it.
"""

from __future__ import annotations

import dataclasses
import inspect
from fractions import Fraction
from functools import partial
from types import (
    BuiltinFunctionType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import cast

from ..core.constants import Constant
from .quantifiers import refuse

_SIMPLE = bool, int, float, Constant, Fraction, str, range, type(None)
_CODE = ModuleType, FunctionType, BuiltinFunctionType, type, type(Fraction)
_CALLED_OPENLY = "__init__", "__post_init__", "__call__", "__repr__", "__str__", "__replace__"


def admitted(value: object, name: str) -> object:
    kind = type(value)
    inside: list[object] = []
    if kind in (list, tuple, frozenset, set) or is_named_tuple(kind):
        inside = list(cast("list[object]", value))
    elif type(value) is dict:
        inside = [*value, *value.values()]
    elif type(value) is partial:
        inside = [value.func, *value.args, *value.keywords.values()]
    elif type(value) is MethodType:
        inside = [value.__self__, value.__func__]
    elif is_plain_class(kind):
        inside = list(vars(value).values())
    elif kind not in _SIMPLE + _CODE and not is_numpy_function(value):
        refuse(f"it uses `{name}`, a {kind.__name__}, whose behaviour the prover cannot follow")
    for item in inside:
        admitted(item, name)
    return value


def is_numpy_function(value: object) -> bool:
    return (type(value).__module__, type(value).__name__) == ("numpy", "ufunc")


def is_generated(function: object) -> bool:
    """Whether `dataclasses` wrote it."""
    return getattr(getattr(function, "__code__", None), "co_filename", None) == "<string>"


def _has_no_operators(kind: type, is_made: bool) -> bool:
    return not any(
        name.startswith("__")
        and name not in (*_CALLED_OPENLY, "__annotate_func__")
        and callable(member)
        and not (is_made and is_generated(member))
        for name, member in vars(kind).items()
    )


def is_named_tuple(kind: type) -> bool:
    if kind.__bases__ != (tuple,) or "_fields" not in vars(kind):
        return False
    return all(
        name in ("__new__", "__getnewargs__")
        or _has_no_operators(type("", (), {name: member}), False)
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType)
    )


def is_plain_class(kind: type) -> bool:
    """A class in Python that defines no operator of its own, but for those of a dataclass."""
    return (
        type(kind) is type
        and kind is not object
        and all(
            "__dict__" in dir(base)
            and "__module__" in vars(base)
            and _has_no_operators(base, dataclasses.is_dataclass(base))
            for base in kind.__mro__[:-1]
        )
    )


def attribute(owner: object, name: str) -> object:
    """A property comes back as it is, for the interpreter to call."""
    kind = type(owner)
    if kind is ModuleType:
        return admitted(getattr(owner, name), name)
    if kind is SimpleNamespace and not hasattr(owner, name):
        refuse(
            f"it reads `now.{name}` or `before.{name}`, of which nothing is known; give it a "
            "number before the loop, and change it only on the way to the `yield`"
        )
    if kind is SimpleNamespace or (is_named_tuple(kind) and name in vars(kind)["_fields"]):
        return getattr(owner, name)
    is_class = isinstance(owner, type) and is_plain_class(owner)
    if name.startswith("__") or not (is_class or is_plain_class(kind) or is_named_tuple(kind)):
        refuse(f"it uses the attribute `{name}` of a {kind.__name__}")
    member = inspect.getattr_static(owner, name)
    if not is_class and name in getattr(owner, "__dict__", ()) and vars(owner)[name] is member:
        return member
    if type(member) in (FunctionType, staticmethod, classmethod, MemberDescriptorType):
        return getattr(owner, name)
    return member if type(member) is property and not is_class else admitted(member, name)
