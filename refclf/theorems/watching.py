"""Following a statement line by line, for what its result does not show.

That is whether it checked anything, whether it can tell a real from a number, and whether it
rounded behind the prover's back. This can only withhold a verdict, never give one.
"""

from __future__ import annotations

import ast
import dis
import inspect
import os
import sys
import textwrap
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any

from . import trusted
from .stand_ins import replace_in
from .trusted import Run, Stuck, current

_PACKAGE = __name__.rsplit(".", 2)[0]
_STANDARD = os.path.dirname(inspect.__file__)
Check = tuple[CodeType, int]  # the line of an assert, or 0 for the body of a generator expression
Tracer = Callable[[FrameType, str, Any], Any]


def is_a_callers(frame: FrameType) -> bool:
    path, name = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
    is_standard = path.startswith(("<frozen", _STANDARD)) and "-packages" not in path
    return not is_standard and not name.startswith((f"{_PACKAGE}.", "_pytest."))


def _is_watched(frame: FrameType) -> bool:
    """A caller's code, and the formulas of refclf and of `statistics`."""
    name = str(frame.f_globals.get("__name__"))
    is_ours = name.startswith(f"{_PACKAGE}.") and not name.startswith(f"{_PACKAGE}.theorems.")
    return is_ours or name == "statistics" or is_a_callers(frame)


@cache
def assert_lines(code: CodeType) -> frozenset[int]:
    """The line of the last branch before each AssertionError."""
    starts, lines, line, branch = dict(dis.findlinestarts(code)), set(), 0, 0
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        if "JUMP" in step.opname and "_IF_" in step.opname:
            branch = line
        if step.opname == "LOAD_ASSERTION_ERROR" or (
            step.opname in ("LOAD_GLOBAL", "LOAD_COMMON_CONSTANT")
            and "AssertionError" in step.argrepr
        ):
            lines.add(branch or line)
    return frozenset(lines)


def _nodes_of(code: CodeType) -> list[ast.AST] | None:
    """Those of a function's source. None if that cannot be had."""
    if code.co_name.startswith("<"):
        return []
    try:
        return list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(code)))))
    except (OSError, SyntaxError):
        return None


@cache
def _slip_in(code: CodeType) -> str | None:
    """What in a function could make a verdict mean less than it says."""
    nodes, name = _nodes_of(code), code.co_name
    asserts = [node for node in nodes or [] if isinstance(node, ast.Assert)]
    if "type" in code.co_names:
        return f"{name} uses `type`, so numbers may run other code; leave it out"
    if sys.flags.optimize and (asserts or nodes is None):
        return f"python -O drops the asserts of {name}; run it without -O"
    if any(isinstance(node.test, (ast.List, ast.ListComp, ast.Tuple)) for node in asserts):
        return f"{name} asserts a list, which is true if it is not empty; use `all`"
    branches = {n.lineno for n in nodes or [] if isinstance(n, (ast.If, ast.For, ast.While))}
    if any(node.lineno in branches for node in asserts):
        return f"{name} has an assert that may never run; give it a line of its own"
    if any(isinstance(n, ast.Expr) and isinstance(n.value, ast.Compare) for n in nodes or []):
        return f"{name} drops the result of a comparison; assert or return it"
    return None


def _is_rounded(value: object) -> bool:
    if type(value) in (list, tuple):
        return any(type(v) is float and _is_rounded(v) for v in value)  # type: ignore[attr-defined]
    return type(value) is float and value == value and float(f"{value:.15g}") != value


class Watched:
    """A statement that is watched as it runs. The notes are of its latest run."""

    def __init__(self, statement: Callable[[], object]) -> None:
        self.statement = statement
        self.followed: dict[CodeType, bool] = {}
        self._begin()

    def _begin(self) -> None:
        self.reached: set[Check] = set()
        self.has_asserted = False
        self.rounded: tuple[float, int] | None = None  # a float, and the comparisons before it

    def __call__(self) -> object:
        run, before = current(), sys.gettrace()
        if type(run) is Run:  # and not one that a derivative has nudged
            self._begin()
        sys.settrace(self._on_call)
        try:
            return self.statement()
        finally:
            sys.settrace(before)
            if self.rounded and self.rounded[1] == len(run.compared):
                _doubt(f"it ends on the rounded float {self.rounded[0]}; compute it from a real")

    def _on_call(self, frame: FrameType, *_: object) -> Tracer | None:
        code = frame.f_code
        if code.co_name in ("__class__", "__getattr__") and frame.f_globals is vars(trusted):
            _on_type_asked(frame)
        if self.followed.get(code) is False:
            return None
        if code not in self.followed:
            self.followed[code] = _is_watched(frame) and code.co_name != "<module>"
            if self.followed[code]:
                replace_in(frame.f_globals)
        if self.followed[code] and is_a_callers(frame) and (slip := _slip_in(code)):
            _doubt(slip)
        return self._on_line if self.followed[code] else None

    def _on_line(self, frame: FrameType, event: str, value: Any) -> Tracer:
        code, run = frame.f_code, current()
        if event == "line":
            run.path.spend(1)
            if frame.f_lineno in assert_lines(code):
                self.reached.add((code, frame.f_lineno))
        elif event == "exception":
            if issubclass(value[0], (TypeError, AttributeError)) and is_a_callers(frame):
                _doubt(
                    f"line {frame.f_lineno} of {code.co_name} raises {value[0].__name__} "
                    f"({value[1]}); each parameter is one real, for arithmetic and `math`"
                )
        elif code.co_name == "<genexpr>":
            if any(name in frame.f_locals for name in code.co_varnames[1:] + code.co_cellvars):
                self.reached.add((code, 0))
        elif value is None:  # an assert in a function that gives a value only guards it
            self.has_asserted |= any((code, n) in self.reached for n in assert_lines(code))
        elif _is_rounded(value):
            self.rounded = value, len(run.compared)
        return self._on_line


def _doubt(reason: str) -> None:
    path = current().path
    path.ended = path.ended or Stuck(reason)


def _on_type_asked(frame: FrameType) -> None:
    """A Fraction may ask, on its way to our own operator. So may pytest, to explain a failure."""
    for caller, _ in walk_stack(frame.f_back):
        name = str(caller.f_globals.get("__name__"))
        if name.startswith(("fractions", "_pytest.", f"{_PACKAGE}.theorems.")):
            return
        if _is_watched(caller):
            break
    if any(hasattr(number, frame.f_locals.get("name", "real")) for number in (0.5, Fraction(1))):
        _doubt("it asks what kind of number a real is, as isinstance does; leave that out")
