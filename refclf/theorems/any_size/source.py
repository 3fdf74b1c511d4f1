"""The syntax tree of a function, checked against the code that Python runs."""

from __future__ import annotations
import __future__

import ast
import dis
import inspect
import linecache
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Union

from .quantifiers import refuse

Definition = Union[ast.FunctionDef, ast.Lambda]


def tree_of(function: FunctionType) -> Definition:
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definition(code, source) or refuse(
        f"the source of {code.co_name} cannot be read, or has changed; a statement of any size "
        "needs its functions to be in a file or a notebook"
    )


@lru_cache(maxsize=1000)
def _definition(code: CodeType, source: str) -> Definition | None:
    for node in _definitions(source):
        first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
        if (getattr(node, "name", "<lambda>"), first) == (code.co_name, code.co_firstlineno):
            # pytest has just compiled this from the file, but with asserts of its own.
            is_rewritten = any(name.startswith("@py") for c in _nested(code) for name in c.co_names)
            if is_rewritten or _steps(_compiled(node, code)) == _steps(code):
                return node
    return None


@lru_cache(maxsize=100)
def _definitions(source: str) -> list[Definition]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python has given them once
            tree = ast.parse(source)
    except SyntaxError:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.Lambda))]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _compiled(node: Definition, like: CodeType) -> CodeType:
    """The definition, in a function that gives it the same free variables."""
    module = ast.parse(f"def _({', '.join(like.co_freevars)}): pass")
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    module.body[0].body = [statement]  # type: ignore[attr-defined]
    if getattr(node, "name", None) not in (None, *like.co_freevars):
        module.body[0].body.insert(0, ast.parse(f"global {like.co_name}").body[0])  # type: ignore[attr-defined]
    flags = like.co_flags & __future__.annotations.compiler_flag
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _, outer, *_ = _nested(compile(module, "", "exec", flags, dont_inherit=True))
    except SyntaxError:
        return compile("", "", "exec")
    return [c for c in outer.co_consts if getattr(c, "co_name", None) == like.co_name][-1]  # type: ignore[no-any-return]


def _steps(code: CodeType) -> list[object]:
    """Its parameters and instructions, less what depends on the module around it."""
    steps: list[object] = [str(inspect.getargs(code)), code.co_argcount, code.co_posonlyargcount]
    padding = "NOP", "PUSH_NULL", "EXTENDED_ARG"
    instructions = [step for step in dis.get_instructions(code) if step.opname not in padding]
    offsets = [step.offset for step in instructions]
    for step in instructions:
        value = step.argval
        if isinstance(value, CodeType):
            value = _steps(value)
        elif step.opcode in dis.hasjrel + dis.hasjabs:
            value = bisect_left(offsets, value)
        elif "<locals>" in str(value):
            value = None
        name = step.opname.replace("_METHOD", "_ATTR" if "LOAD" in step.opname else "_FUNCTION")
        steps.append((name, type(value), value))
    return steps
