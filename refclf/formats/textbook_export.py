"""`export_textbook`: the textbook's own source, joined and put in the Python that boards have."""

from __future__ import annotations

import ast
from importlib import import_module
from inspect import getsource

from .. import textbook
from ..errors import InputError, listing
from .stand_ins import AFTER, BEFORE

_FILES = (  # each after those that it imports
    *("linalg", "checks", "links", "losses", "decision", "generative", "hyperplane"),
    *("logistic", "perceptron", "hard_margin", "soft_margin", "kernels", "dual"),
)


def export_textbook() -> str:
    """Return the source of one module that holds the textbook, for CPython and MicroPython."""
    try:
        sources = [getsource(import_module(f".{name}", textbook.__name__)) for name in _FILES]
        sources.append(getsource(listing))
    except OSError:
        raise InputError("the textbook is made from its sources; this copy has none") from None
    parts = [ast.unparse(_Plain().visit(ast.parse(source))) for source in sources]
    names = f"__all__ = {[*textbook.__all__, 'InputError', 'NotSeparableError']!r}"
    return BEFORE + "\n\n".join([names, *parts]) + "\n" + AFTER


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
