"""Arguments in the manner of scikit-learn, without depending on it."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from functools import cache
from inspect import Parameter, signature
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
        return {name: getattr(self, name) for name in self._defaults if hasattr(self, name)}

    def set_params(self: Self, **params: Any) -> Self:
        """Change arguments, for the next fit."""
        family = _arguments_of(family_of(type(self)))
        known = {**self._defaults, **family}
        if unknown := [name for name in params if name not in known]:
            raise InputError(
                f"{type(self).__name__} has no argument {unknown[0]!r}; it has {', '.join(known)}"
            )
        own = {name: value for name, value in params.items() if name not in family}
        vars(self).update(self._effects_of(own) if own else {}, **params)
        return self

    def _effects_of(self, own: dict[str, Any]) -> dict[str, Any]:
        """What a subclass's constructor would store differently, given these of its arguments."""
        kind: Any = type(self)
        now = {**self._defaults, **self.get_params(deep=False)}
        now = {name: now[name] for name in self._defaults}
        if any(value is Parameter.empty for value in now.values()):
            return {}
        before, after = vars(kind(**now)), vars(kind(**{**now, **own}))
        return {k: v for k, v in after.items() if repr(v) != repr(before.get(k))}

    def __sklearn_clone__(self: Self) -> Self:
        return clone(self)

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

    def get_metadata_routing(self) -> Any:
        """Under scikit-learn's metadata routing, take any sample_weight, unless told otherwise."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "score"):
            asked = getattr(vars(self).get("_metadata_request", request), method).requests
            getattr(request, method).add_request(
                param="sample_weight", alias=asked.get("sample_weight", True)
            )
        return request

    def set_fit_request(self: Self, *, sample_weight: bool | str | None = True) -> Self:
        return self._with_request("fit", sample_weight)

    def set_score_request(self: Self, *, sample_weight: bool | str | None = True) -> Self:
        return self._with_request("score", sample_weight)

    def _with_request(self: Self, method: str, alias: object) -> Self:
        request = vars(self)["_metadata_request"] = self.get_metadata_routing()  # clone keeps it
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        return self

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
    for name in vars(estimator):
        if name == "_state" or (name.endswith("_") and name not in estimator._defaults):
            del vars(twin)[name]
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
