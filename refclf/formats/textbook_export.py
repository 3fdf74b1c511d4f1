"""`export_textbook`: the textbook's own source, joined and put in the Python that boards have."""

from __future__ import annotations

import ast
from importlib import import_module
from inspect import getsource

from .. import textbook
from ..errors import InputError, listing

_FILES = (  # each after those that it imports
    *("linalg", "checks", "links", "losses", "decision", "generative", "hyperplane"),
    *("logistic", "perceptron", "hard_margin", "soft_margin", "kernels", "dual"),
)


_NOT_ON_A_BOARD = ", or use Fractions", " or HardMarginSVM"  # the ends of some messages


def export_textbook() -> str:
    """Return the source of one module that holds the textbook, for CPython and MicroPython."""
    try:
        sources = [getsource(import_module(f".{name}", textbook.__name__)) for name in _FILES]
        sources.append(getsource(listing))
    except OSError:
        raise InputError("the textbook is made from its sources; this copy has none") from None
    parts = [ast.unparse(_Plain().visit(ast.parse(source))) for source in sources]
    names = f"__all__ = {[*textbook.__all__, 'InputError', 'NotSeparableError']!r}"
    text = "\n\n".join([names, *parts])
    for advice in _NOT_ON_A_BOARD:
        text = text.replace(advice, "")
    return BEFORE + text + "\n" + AFTER


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _is_needed(node: ast.stmt) -> bool:
    """Imports are met by the stand-ins. Docstrings and type aliases would only fill a heap."""
    if isinstance(node, ast.Assign):
        name = ast.unparse(node.targets[0])
        return name != "__all__" and not (name[0].isupper() and not name.isupper())
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_docstring and not isinstance(node, (ast.Import, ast.ImportFrom))


class _Plain(ast.NodeTransformer):
    """Takes out annotations, dataclasses, f-strings, and stars inside brackets."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        node.body = list(filter(_is_needed, node.body))
        return ast.fix_missing_locations(self.generic_visit(node))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.body, node.returns = node.body[ast.get_docstring(node) is not None :], None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and self.generic_visit(ast.Assign([node.target], node.value))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        fields = {ast.unparse(f.target): f.value for f in node.body if isinstance(f, ast.AnnAssign)}
        if [*map(ast.unparse, node.bases)] == ["NamedTuple"]:
            return ast.parse(f"{node.name} = namedtuple({node.name!r}, {[*fields]})").body[0]
        methods: list[ast.stmt] = [f for f in node.body if isinstance(f, ast.FunctionDef)]
        names = {f.name for f in node.body if isinstance(f, ast.FunctionDef)}
        node.body = methods
        if node.decorator_list:
            made = [f"_fields = {(*fields,)}"]
            if "__init__" not in names and fields:
                given = [f"{k}={ast.unparse(v)}" if v else k for k, v in fields.items()]
                lines = [f"self.{name} = {name}" for name in fields]
                lines += ["self.__post_init__()"] if "__post_init__" in names else []
                made.append(f"def __init__(self, {', '.join(given)}): {'; '.join(lines)}")
            node.body, node.decorator_list = ast.parse("\n".join(made)).body + methods, []
        node.bases = node.bases or [_expression("_Record")]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        renamed = {"object.__setattr__": "setattr", "gram": "_packed_gram"}
        node.func = _expression(renamed[name]) if name in renamed else node.func
        return node.args[1] if name == "cast" else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        form, values = "", []
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                spec = f":{ast.unparse(part.format_spec)[2:-1]}" if part.format_spec else ""
                form += "{" + ("!r" if part.conversion > 0 else "") + spec + "}"
                values.append(ast.unparse(self.visit(part.value)))
            elif isinstance(part, ast.Constant):
                form += str(part.value).replace("{", "{{").replace("}", "}}")
        return _expression(f"{form!r}.format({', '.join(values)})")

    def visit_List(self, node: ast.List | ast.Tuple) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) or ast.Starred not in map(type, node.elts):
            return node
        joined = " + ".join(
            f"list({ast.unparse(e.value)})" if isinstance(e, ast.Starred) else f"[{ast.unparse(e)}]"
            for e in node.elts
        )
        return _expression(joined if isinstance(node, ast.List) else f"tuple({joined})")

    visit_Tuple = visit_List


BEFORE = '''"""refclf's textbook in one module, for CPython and MicroPython.

It is generated from refclf/textbook/, which has the derivations. Where there is no `fractions`,
all answers are floats: maximal_margin still works exactly, and rounds its plane at the end.
"""
from collections import namedtuple
from math import exp, log, pi, sqrt

inf = float("inf")


class RefclfError(ValueError):
    pass


class InputError(RefclfError):
    pass


class TooLargeError(InputError):
    pass


class NotSeparableError(RefclfError):
    pass


class _Record:
    def _values(self):
        return tuple(getattr(self, name) for name in self._fields)

    def __eq__(self, other):
        return type(other) is type(self) and other._values() == self._values()

    def __hash__(self):
        return hash(self._values())

    def __repr__(self):
        fields = ("%s=%r" % pair for pair in zip(self._fields, self._values()))
        return "%s(%s)" % (type(self).__name__, ", ".join(fields))


try:
    from collections import Counter
    from collections.abc import Iterable, Mapping
    from fractions import Fraction
    from itertools import combinations, combinations_with_replacement, count
    from math import comb, dist, factorial, fsum, hypot, log1p, prod
    from operator import mul

    _IS_SMALL = False
except ImportError:
    from array import array
    from math import frexp, ldexp

    _IS_SMALL, Mapping, fsum = True, dict, sum
    _lazy = range(0), array("d"), map(abs, ()), zip(), iter([]), (x for x in ()), {}.values()
    Iterable = (list, tuple) + tuple(map(type, _lazy))

    def mul(a, b):
        return a * b

    def prod(values):
        total = 1
        for value in values:
            total *= value
        return total

    def factorial(n):
        return prod(range(1, n + 1))

    def comb(n, k):
        return prod(range(n - k + 1, n + 1)) // factorial(k) if k <= n else 0

    def hypot(*v):
        size = max([abs(v_j) for v_j in v] + [0])
        scale = size if size > 1e15 or 0 < size < 1e-15 else 1  # lest the squares overflow
        return scale * sqrt(sum((v_j / scale) ** 2 for v_j in v))

    def dist(x, z):
        return hypot(*[a - b for a, b in zip(x, z)])

    def log1p(x):
        u = 1 + x  # Kahan's way to undo this rounding
        return x if u == 1 else log(u) * (x / (u - 1))

    def count(n):
        while True:
            yield n
            n += 1

    def Counter(items):
        return {item: items.count(item) for item in items}

    def combinations(items, size, step=1):
        if not size:
            yield ()
        for k in range(len(items) if size else 0):
            for rest in combinations(items[k + step :], size - 1, step):
                yield (items[k],) + rest

    def combinations_with_replacement(items, size):
        return combinations(items, size, 0)

    class Fraction:
        def __init__(self, n, d=1):
            if isinstance(n, Fraction):
                n, d = n.n, n.d
            elif isinstance(n, float):
                m, e = frexp(n)
                n, d = int(m * 2.0**53) << max(e - 53, 0), 1 << max(53 - e, 0)
            a, b = n, d
            while b:
                a, b = b, a % b
            self.n, self.d = n // a, d // a

        def __add__(self, other):
            other = Fraction(other)
            return Fraction(self.n * other.d + other.n * self.d, self.d * other.d)

        def __mul__(self, other):
            other = Fraction(other)
            return Fraction(self.n * other.n, self.d * other.d)

        __radd__, __rmul__ = __add__, __mul__

        def __truediv__(self, other):
            return Fraction(self.n * other.d, self.d * other.n)

        def __rtruediv__(self, other):
            return Fraction(other) / self

        def __neg__(self):
            return self * -1

        def __rsub__(self, other):
            return -self + other

        def __abs__(self):
            return Fraction(abs(self.n), self.d)

        def __bool__(self):
            return self.n != 0

        def __float__(self):
            shift = 64 + 4 * (len(hex(self.d)) - len(hex(self.n)))  # either may pass the floats
            return ldexp((self.n << max(shift, 0)) // (self.d << max(-shift, 0)), -shift)

        def _above(self, other):
            return -other if other in (inf, -inf) else (self + -other).n

        def __eq__(self, other):
            return isinstance(other, (int, Fraction)) and not self + -other

        def __lt__(self, other):
            return self._above(other) < 0

        def __gt__(self, other):
            return self._above(other) > 0

        def __ge__(self, other):
            return self._above(other) >= 0


def _packed_gram(kernel, X):
    if not _IS_SMALL:
        return gram(kernel, X)
    check_kernel(kernel)  # a list would box each float, at several times the memory
    code = "d" if epsilon_like(0.0) < 1e-10 else "f"
    return [array(code, [kernel(x, z) for z in X]) for x in X]


'''

AFTER = """

if _IS_SMALL:
    _in_fractions = maximal_margin

    def maximal_margin(X, y, fit_intercept=True):
        plane = _in_fractions(X, y, fit_intercept)
        return plane and Hyperplane(map(float, plane.coef), float(plane.intercept))
"""
