"""What `math` gives a statement for plain numbers, such as sqrt(2).

It is a float, so that a cache or an attribute may keep it after the proof. But it remembers how
it was made, and is exact when it meets a real or is compared.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import inf
from typing import Any

from .paths import Path, Stuck
from .reals import NOW, Real, as_real, current


def _is_plain(x: Any) -> bool:
    if type(x) is list:
        return all(map(_is_plain, x))
    return issubclass(type(x), (int, float))


def _exact(x: Any) -> Any:
    return [_exact(v) for v in x] if type(x) is list else as_real(x)


def _float(x: Any) -> Any:
    return [_float(v) for v in x] if type(x) is list else float(x) if type(x) is Constant else x


def applied(rounding: Callable[..., Any], true: Callable[..., Any], *arguments: Any) -> Any:
    """A Constant if all the arguments are plain and floats can give a value; or else a Real."""
    if not all(map(_is_plain, arguments)):
        return true(*arguments)
    try:
        value = rounding(*map(_float, arguments))
    except (ArithmeticError, ValueError):
        value = None
    if type(value) is not float or not -inf < value < inf:
        return true(*map(_exact, arguments))
    return Constant(value, lambda: true(*map(_exact, arguments)))


def _method(operation: Callable[..., Any], is_reflected: bool = False) -> Any:
    def method(*operands: Any) -> Any:
        operands = operands[::-1] if is_reflected else operands
        is_infinite = any(type(x) is float and not -inf < x < inf for x in operands)
        if NOW.run is None or is_infinite:
            return operation(*map(_float, operands))
        if not all(map(_is_plain, operands)):
            return operation(*(x.exactly() if type(x) is Constant else x for x in operands))
        return applied(operation, operation, *operands)

    return method


class Constant(float):
    _recipe: Callable[[], Real] | None
    _latest: tuple[Path, Real] | None = None

    def __new__(cls, value: float, recipe: Callable[[], Real] | None = None) -> Constant:
        self = super().__new__(cls, value)
        self._recipe = recipe
        return self

    def exactly(self) -> Real:
        latest = self._latest
        if latest is None or latest[0] is not current().path:
            exact = self._recipe() if self._recipe else Real(float(self))
            latest = self._latest = current().path, exact
        return latest[1]

    def __floor__(self) -> int:
        nearest = round(float(self))
        return nearest if self >= nearest else nearest - 1

    def __ceil__(self) -> int:
        return self.__floor__() + int(self != self.__floor__())

    def __trunc__(self) -> int:
        return self.__floor__() if self >= 0 else self.__ceil__()

    __int__ = __trunc__

    def as_integer_ratio(self) -> tuple[int, int]:
        """A Fraction asks for this, to compare itself."""
        ratio = float(self).as_integer_ratio()
        if NOW.run and self.exactly() * ratio[1] != ratio[0]:
            current().path.end(Stuck("it makes a Fraction of a value of `math`, which rounds it"))
        return ratio

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)

    __add__, __radd__ = _method(operator.add), _method(operator.add, True)
    __sub__, __rsub__ = _method(operator.sub), _method(operator.sub, True)
    __mul__, __rmul__ = _method(operator.mul), _method(operator.mul, True)
    __truediv__, __rtruediv__ = _method(operator.truediv), _method(operator.truediv, True)
    __pow__, __rpow__ = _method(pow), _method(pow, True)
    __neg__, __pos__, __abs__ = _method(operator.neg), _method(operator.pos), _method(abs)
    __lt__, __le__ = _method(operator.lt), _method(operator.le)
    __gt__, __ge__ = _method(operator.gt), _method(operator.ge)
    __eq__, __ne__, __bool__ = _method(operator.eq), _method(operator.ne), _method(bool)
    __floordiv__, __mod__ = _method(operator.floordiv), _method(operator.mod)
    __hash__ = float.__hash__
