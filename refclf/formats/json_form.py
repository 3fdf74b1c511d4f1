"""Frozen records to JSON values and back, checked against their annotations.

A record is an object with its fields and its "type". A fraction is a string, "p/q". Reading
builds only the types that an annotation names, so a file cannot make code run.
"""

from __future__ import annotations

import re
from dataclasses import fields, is_dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from math import isfinite
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..errors import InputError
from ..inputs.rows import as_items
from ..predictors.kernels import KERNEL_TYPES, KERNELS_BY_NAME
from ..text import is_too_long
from ..textbook.kernels import Custom, Kernel
from ..textbook.linalg import Real

_MAY_BE_INFINITE = {"gap", "primal", "objective", "history", "standard_errors", "covariance"}
_ANY_VALUES = {"classes"}  # fields of labels
_FRACTION = re.compile(r"(-?(?:0x[0-9a-f]+|\d+))/(0x[0-9a-f]+|\d+)", re.ASCII)
_KERNELS: Any = tuple(kind.kernel_class for kind in KERNELS_BY_NAME.values())
_ANY_KERNEL: Any = Union[_KERNELS]
_hints = cache(partial(get_type_hints, include_extras=True))


def write(value: Any, field: str = "") -> Any:
    if field in _ANY_VALUES:
        return [write_value(item) for item in value]
    if isinstance(value, (list, tuple)):
        return [write(item, field) for item in value]
    if isinstance(value, float) and not isfinite(value):
        if field not in _MAY_BE_INFINITE:
            raise InputError(f"the model holds {value} in {field}, so it cannot be saved")
        return "-inf" if value < 0 else "inf"
    if isinstance(value, Custom):
        raise InputError(
            "a callable kernel cannot be saved, since a model file holds no code; use 'linear', "
            "'poly' or 'rbf'"
        )
    if is_dataclass(value):
        return {
            "type": type(value).__name__,
            **{f.name: write(getattr(value, f.name), f.name) for f in fields(value)},
        }
    if isinstance(value, Fraction):
        return "/".join(map(hex if is_too_long(value) else str, value.as_integer_ratio()))
    return value


def read(value: Any, hint: Any, field: str) -> Any:
    """The value as the type `hint`. ValueError names the field that is not of its type."""
    hint = _ANY_KERNEL if hint is Kernel else hint
    origin, inner = get_origin(hint), get_args(hint)
    if field in _ANY_VALUES and isinstance(value, list):
        return [read_value(item) for item in value]
    if origin is Union:
        named = value.get("type") if isinstance(value, dict) else type(value).__name__
        chosen = next((h for h in inner if getattr(h, "__name__", "") == named), inner[0])
        return read(value, chosen, field)
    if origin in (list, tuple) and isinstance(value, list):
        hints = [inner[0]] * len(value) if origin is list or inner[-1] is ... else inner
        if len(hints) == len(value):
            return origin([read(item, h, field) for item, h in zip(value, hints)])
    elif hint in (Real, float):
        if type(value) in (int, float) and isfinite(value):
            return float(value)
        if value in ("inf", "-inf") and field in _MAY_BE_INFINITE:
            return float(value)
        if hint == Real and isinstance(value, str) and (match := _FRACTION.fullmatch(value)):
            return Fraction(int(match[1], 0), int(match[2], 0))
    elif (
        isinstance(value, dict)
        and is_dataclass(hint)
        and isinstance(hint, type)
        and hint is not Custom
    ):
        if value.keys() == {"type", *_hints(hint)} and value["type"] == hint.__name__:
            build = KERNEL_TYPES[hint].with_settings if hint in KERNEL_TYPES else hint
            return build(**{name: read(value[name], h, name) for name, h in _hints(hint).items()})
    elif type(value) is hint or (origin is Literal and value in inner):
        return value
    raise ValueError(f"{field!r} does not hold what it should")


def write_value(value: Any) -> Any:
    """A label or an argument. What JSON has no type for is tagged with its own."""
    value = value.item() if getattr(value, "shape", None) == () else value
    is_finite_float = type(value) is float and isfinite(value)
    if value is None or type(value) in (str, int, bool) or is_finite_float:
        return value
    if type(value) in (float, Decimal):
        return {type(value).__name__.lower(): str(value)}
    if type(value) in (Fraction, *_KERNELS):
        return {"fraction" if isinstance(value, Fraction) else "kernel": write(value)}
    if type(value) is bytes:
        return {"bytes": value.hex()}
    if type(value) is tuple:
        return {"tuple": [write_value(item) for item in value]}
    if isinstance(value, dict):
        return {"mapping": [[write_value(k), write_value(v)] for k, v in value.items()]}
    if isinstance(value, list) or hasattr(value, "tolist"):
        return [write_value(item) for item in as_items(value, "an argument")]
    if callable(value):
        return write(Custom(value))
    raise InputError(
        f"{value!r}, of type {type(value).__name__}, cannot be saved; use text, numbers or tuples "
        "of them"
    )


def read_value(value: Any) -> Any:
    if isinstance(value, list):
        return [read_value(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag in ("fraction", "kernel"):
        return read(content, Real if tag == "fraction" else _ANY_KERNEL, tag)
    builders: dict[str, Any] = {
        "float": float,
        "decimal": Decimal,
        "bytes": bytes.fromhex,
        "tuple": tuple,
        "mapping": dict,
    }
    return builders[tag](read_value(content))
