"""`help()` is enough: each public name says what it returns, and explains every parameter."""

import inspect
import io
import re

import pytest

import refclf

MODULES = [refclf, *(m for m in map(refclf.__getattr__, refclf._LAZY_MODULES))]
MODULES += [refclf.kernels, refclf.textbook]


def public():
    for module in MODULES:
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.isfunction(thing) or inspect.isclass(thing):
                yield name, thing
            if inspect.isclass(thing) and not issubclass(thing, BaseException):
                for member, value in inspect.getmembers(thing):
                    if member[0] != "_" and (inspect.isfunction(value) or type(value) is property):
                        yield f"{name}.{member}", value


PUBLIC = dict(public())


def faults(thing):
    text = inspect.getdoc(thing) or ""
    if not text:
        return ["no docstring"]
    if type(thing) is property or (inspect.isclass(thing) and issubclass(thing, BaseException)):
        return []
    signature = inspect.signature(thing)
    names = [name for name in signature.parameters if name != "self"]
    found = [name for name in names if not re.search(rf"(?m)^    {name}: \S.* ", text + " ")]
    gives_something = inspect.isfunction(thing) and signature.return_annotation != "None"
    return found + ["returns"] * (gives_something and not re.search("(?i)return|yield", text))


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_name_is_explained(name):
    assert faults(PUBLIC[name]) == []


def test_an_unexplained_parameter_is_noticed():
    def half_done(a, b):
        """Add.

        Args:
            a: A number.
        """

    assert faults(half_done) == ["b", "returns"]


def test_advice_about_a_table_is_in_python_for_a_python_caller():
    table = io.BytesIO(b"x,y\n1,a\n,a\n,b\n2,b\n")
    with pytest.raises(
        refclf.InputError, match=r"drop_incomplete=True.*keep_missing=True.*drop=\."
    ):
        refclf.read_table(table)
