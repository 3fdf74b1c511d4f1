"""Arguments in the manner of scikit-learn, without depending on it."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from functools import cache
from inspect import signature
from typing import Any, TypeVar

from ..errors import InputError

_PACKAGE = __name__.rsplit(".", 2)[0]
Self = TypeVar("Self", bound="Configurable")
Around = TypeVar("Around", bound="Wrapper")


@cache
def _arguments_of(kind: Any) -> dict[str, Any]:
    """The arguments of a constructor, with their defaults."""
    found = signature(kind).parameters.values()
    return {p.name: p.default for p in found if not p.kind.name.startswith("VAR")}


class Configurable:
    """A constructor stores its arguments untouched, and `fit` checks them."""

    @property
    def _defaults(self) -> dict[str, Any]:
        kind: Any = type(self)
        return _arguments_of(kind)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of the constructor."""
        return {name: getattr(self, name) for name in self._defaults}

    def set_params(self: Self, **params: Any) -> Self:
        """Change arguments, for the next fit."""
        if unknown := [name for name in params if name not in self._defaults]:
            known = ", ".join(self._defaults)
            raise InputError(
                f"{type(self).__name__} has no argument {unknown[0]!r}; it has {known}"
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = self._defaults
        params = self.get_params(deep=False).items()
        changed = (
            f"{name}={value!r}" for name, value in params if repr(value) != repr(usual[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle lacks the arguments that came later."""
        vars(self).update({**_arguments_of(family_of(type(self))), **state})


def family_of(kind: type) -> Any:
    """The class of refclf's that this one is, or derives from."""
    return next(k for k in kind.__mro__ if k.__module__.startswith(f"{_PACKAGE}."))


def settings_of(estimator: Configurable) -> dict[str, Any]:
    """The arguments of its family, whatever those of a subclass's own constructor are."""
    return {name: getattr(estimator, name) for name in _arguments_of(family_of(type(estimator)))}


def clone(estimator: Self) -> Self:
    """An unfitted copy. It calls no constructor, since a subclass's may take other arguments."""
    twin = copy(estimator)
    vars(twin).pop("_state", None)
    vars(twin).update({k: clone(v) for k, v in vars(twin).items() if isinstance(v, Configurable)})
    return twin


def snapshot(value: Any) -> Any:
    """A copy of arguments, which later changes to a caller's lists and mappings do not reach."""
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [snapshot(item) for item in value] if isinstance(value, list) else value


class Wrapper(Configurable):
    """An estimator around another, whose arguments go by their names or as estimator__name."""

    estimator: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        is_nested = deep and isinstance(self.estimator, Configurable)
        inner = self.estimator.get_params() if is_nested else {}
        return {**super().get_params(), **{f"estimator__{name}": v for name, v in inner.items()}}

    def set_params(self: Around, **params: Any) -> Around:
        own = {name: params.pop(name) for name in self._defaults if name in params}
        Configurable.set_params(self, **own)
        if params:
            inner = {name.removeprefix("estimator__"): v for name, v in params.items()}
            self.estimator.set_params(**inner)
        return self
