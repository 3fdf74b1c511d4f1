"""Following a statement line by line, for what its result does not show.

That is whether it checked anything, whether it can tell a real from a number, and whether it
rounded behind the prover's back. This can only withhold a verdict, never give one.
"""

from __future__ import annotations

import ast
import dis
import inspect
import os
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any

from .core import reals
from .core.derivatives import Nudged
from .core.paths import Stuck
from .core.reals import Line, current
from .core.stand_ins import replace_in

_PACKAGE = __name__.rsplit(".", 2)[0]
_STANDARD = os.path.dirname(inspect.__file__)
_ONE_REAL = "; each parameter is one real, for arithmetic and `math`"
_NEVER_FALSE = ast.List, ast.ListComp, ast.Tuple
_ASSERTS_A_LIST = re.compile(
    r"(BUILD_LIST|BUILD_TUPLE|LIST_EXTEND|GET_ITER( PRECALL)? CALL\w*"
    r"|END_FOR( POP_\w+| SWAP| STORE\w+)*)"
    r"( TO_BOOL)? POP_JUMP\w*_IF_TRUE( NOT_TAKEN)? ASSERT"
)
Check = tuple[CodeType, int]  # the line of an assert, or 0 for the body of a generator expression
Tracer = Callable[[FrameType, str, Any], Any]


def is_a_callers(frame: FrameType) -> bool:
    path, name = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
    is_standard = path.startswith(("<frozen", _STANDARD)) and "-packages" not in path
    return not is_standard and not name.startswith(
        (f"{_PACKAGE}.", "_pytest.", "pluggy.", "namedtuple_")
    )


def _is_watched(frame: FrameType) -> bool:
    """A caller's code, and the formulas of refclf and of `statistics`."""
    name = str(frame.f_globals.get("__name__"))
    is_ours = name.startswith(f"{_PACKAGE}.") and not name.startswith(f"{_PACKAGE}.theorems.")
    return is_ours or name == "statistics" or is_a_callers(frame)


def _is_an_assert(step: dis.Instruction) -> bool:
    is_loaded = step.opname in ("LOAD_GLOBAL", "LOAD_COMMON_CONSTANT")
    return step.opname == "LOAD_ASSERTION_ERROR" or (is_loaded and "AssertionError" in step.argrepr)


@cache
def assert_lines(code: CodeType) -> frozenset[int]:
    """The line of the last branch before each AssertionError."""
    starts, lines, line, branch = dict(dis.findlinestarts(code)), set(), 0, 0
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        if "JUMP" in step.opname and "_IF_" in step.opname:
            branch = line
        if _is_an_assert(step):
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


def _steps_of(code: CodeType) -> str:
    """The names of its instructions, for a function that was typed at the prompt."""
    steps = dis.get_instructions(code)
    return " ".join("ASSERT" if _is_an_assert(step) else step.opname for step in steps)


@cache
def _divides(code: CodeType) -> bool:
    steps = dis.get_instructions(code)
    return any("TRUE_DIVIDE" in step.opname or step.argrepr in ("/", "/=") for step in steps)


@cache
def _comparisons_by_line(code: CodeType) -> Counter[int]:
    starts, counts, line = dict(dis.findlinestarts(code)), Counter[int](), 0
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        counts[line] += step.opname == "COMPARE_OP"
    return counts


@cache
def _slip_in(code: CodeType) -> str | None:
    """What in a function could make a verdict mean less than it says."""
    nodes, name = _nodes_of(code), code.co_name
    asserts = [node for node in nodes or [] if isinstance(node, ast.Assert)]
    if "type" in code.co_names:
        return f"{name} uses `type`, so numbers may run other code; leave it out"
    if sys.flags.optimize and (asserts or nodes is None):
        return f"python -O drops the asserts of {name}; run it without -O"
    steps = _steps_of(code) if nodes is None else ""
    if any(isinstance(node.test, _NEVER_FALSE) for node in asserts) or _ASSERTS_A_LIST.search(
        steps
    ):
        return f"{name} asserts a list, which is true if it is not empty; use `all`"
    branches = {n.lineno for n in nodes or [] if isinstance(n, (ast.If, ast.For, ast.While))}
    if any(node.lineno in branches for node in asserts):
        return f"{name} has an assert that may never run; give it a line of its own"
    dropped = [n.value for n in nodes or [] if isinstance(n, ast.Expr)]
    if any(isinstance(node, ast.Compare) for node in dropped) or "COMPARE_OP POP_TOP" in steps:
        return f"{name} drops the result of a comparison; assert or return it"
    return None


def _is_rounded(value: object) -> bool:
    if type(value) in (list, tuple):
        return any(type(v) is float and _is_rounded(v) for v in value)  # type: ignore[attr-defined]
    return type(value) is float and value == value and float(f"{value:.15g}") != value


def _checks_in(code: CodeType) -> set[Check]:
    """The asserts and the generator expressions in a function's own body."""
    inner = [c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == "<genexpr>"]
    return {*((code, line) for line in assert_lines(code)), *((c, 0) for c in inner)}


class Watched:
    """A statement that is watched as it runs. The notes are of its latest run."""

    def __init__(self, statement: Callable[[], object], function: object) -> None:
        """`statement` calls the caller's `function` with its reals."""
        function = inspect.unwrap(getattr(function, "func", function))  # type: ignore[arg-type]
        code = getattr(function, "__code__", None)
        self.statement, self.name = statement, getattr(code, "co_name", "")
        self.is_bare = code is not None and not code.co_names  # it calls nothing
        self.checks = _checks_in(code) if code else set()
        self.followed: dict[CodeType, bool] = {}
        self.callers: set[CodeType] = set()
        self._begin()

    def _begin(self) -> None:
        self.reached: set[Check] = set()
        self.has_asserted = self.is_raising = self.has_divided = self.has_made_text = False
        self.compared_before_this_line = 0
        self.tests_in_this_line = 0  # and in the lines that it has returned to
        self.may_have_rounded = False  # in plain floats, in the test that it ended on
        self.rounded: tuple[float, int] | None = None  # a float, and the comparisons before it

    def __call__(self) -> object:
        run, before = current(), sys.gettrace()
        if not isinstance(run, Nudged):
            self._begin()
        sys.settrace(self._on_call)
        try:
            result = self.statement()
            if self.has_made_text and result is not False and not run.size:
                _doubt("it turns a real into text, as str and print do; leave that out")
            return result
        finally:
            sys.settrace(before)
            has_compared = len(run.compared) > self.compared_before_this_line
            ends_on_a_real = has_compared and self.tests_in_this_line <= 1
            self.may_have_rounded = self.has_divided and not ends_on_a_real
            if self.rounded and self.rounded[1] == len(run.compared):
                _doubt(f"it ends on the rounded float {self.rounded[0]}; compute it from a real")

    def _on_call(self, frame: FrameType, *_: object) -> Tracer | None:
        code = frame.f_code
        if code.co_name in ("__class__", "__getattr__") and frame.f_globals is vars(reals):
            _on_type_asked(frame)
        if code is reals.Real.__repr__.__code__:
            self.has_made_text |= _is_for_the_statement(frame)
        if self.followed.get(code) is False:
            return None
        if code not in self.followed:
            self.followed[code] = _is_watched(frame) and code.co_name != "<module>"
            if self.followed[code]:
                replace_in(frame.f_globals)
                self.callers.update([code] * is_a_callers(frame))
        self.has_divided |= self.followed[code] and _divides(code)
        if code in self.callers and (slip := _slip_in(code)):
            _doubt(slip)
        return self._on_line if self.followed[code] else None

    def _on_line(self, frame: FrameType, event: str, value: Any) -> Tracer:
        code, run = frame.f_code, current()
        if event == "line":
            self._note_the_line(frame)
            run.path.spend(1)
            if code in self.callers:
                self.compared_before_this_line = len(run.compared)
                self.tests_in_this_line = _comparisons_by_line(code)[frame.f_lineno]
            if frame.f_lineno in assert_lines(code):
                self.reached.add((code, frame.f_lineno))
        elif event == "exception":
            self.is_raising = True
            if issubclass(value[0], (TypeError, AttributeError)) and is_a_callers(frame):
                _doubt(
                    f"line {frame.f_lineno} of {code.co_name} raises {value[0].__name__} "
                    f"({value[1]})" + _ONE_REAL * bool(run.given and not run.size)
                )
        elif code.co_name == "<genexpr>":
            if any(name in frame.f_locals for name in code.co_varnames[1:] + code.co_cellvars):
                self.reached.add((code, 0))
        elif value is None:  # an assert in a function that gives a value only guards it
            self.has_asserted |= any((code, n) in self.reached for n in assert_lines(code))
        elif _is_rounded(value):
            self.rounded = value, len(run.compared)
        outer = frame.f_back
        if event == "return" and not self.is_raising and outer and self.followed.get(outer.f_code):
            self._note_the_line(outer)
            if code in self.callers and outer.f_code in self.callers:
                self.tests_in_this_line += _comparisons_by_line(outer.f_code)[outer.f_lineno]
        return self._on_line

    def _note_the_line(self, frame: FrameType) -> None:
        run, code = current(), frame.f_code
        run.is_in_line, self.is_raising = code in self.callers, False
        if run.is_in_line and not run.path.ended:
            run.line = Line(code.co_filename, code.co_name, frame.f_lineno)


def _doubt(reason: str) -> None:
    path = current().path
    path.ended = path.ended or Stuck(reason)


def _is_for_the_statement(frame: FrameType) -> bool:
    """A Fraction may call a real's methods on its way to our own operator. So may pytest, to
    explain a failure."""
    others = "fractions", "_pytest.", f"{_PACKAGE}.theorems.", f"{_PACKAGE}.textbook.checks"
    for caller, _ in walk_stack(frame.f_back):
        if str(caller.f_globals.get("__name__")).startswith(others):
            return False
        if _is_watched(caller):
            break
    return True


def _on_type_asked(frame: FrameType) -> None:
    name = frame.f_locals.get("name", "real")
    if any(hasattr(number, name) for number in (0.5, Fraction(1))) and _is_for_the_statement(frame):
        _doubt("it asks what kind of number a real is, as isinstance does; leave that out")
