"""Imports run one way, and stay within the standard library."""

import ast
import sys
from graphlib import TopologicalSorter

import pytest

from .samples import ROOT

ROWS = [
    "errors text migrations",
    "textbook",
    "kernels predictors theorems",
    "solvers checker",
    "inputs",
    "estimators",
    "metrics model_selection verification grading",
    "tables",
    "formats plots datasets",
    "interop",
    "__init__",
    "cli __main__",
]
ROW = {name: row for row, names in enumerate(ROWS) for name in names.split()}
TREES = {
    path.relative_to(ROOT / "refclf").with_suffix("").parts: ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in (ROOT / "refclf").rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*module[: -node.level], *(node.module.split(".") if node.module else []))
            for alias in node.names:
                options = [
                    (*base, alias.name),
                    (*base, alias.name, "__init__"),
                    base,
                    (*base, "__init__"),
                ]
                yield next(option for option in options if option in TREES)


GRAPH = {module: set(imported_by(module)) for module in TREES}


def test_imports_go_down_and_never_in_a_circle():
    assert [(a, b) for a in GRAPH for b in GRAPH[a] if ROW[b[0]] > ROW[a[0]]] == []
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(TREES)


def test_the_checker_shares_no_code_with_a_solver():
    used = {b[0] for a in GRAPH if a[0] == "checker" for b in GRAPH[a]}
    assert used == {
        "checker",
        "errors",
        "text",
        "textbook",
        "predictors",
    }  # the last two as data alone
    assert "checker" not in {b[0] for a in GRAPH if a[0] == "solvers" for b in GRAPH[a]}


@pytest.mark.skipif(sys.version_info < (3, 10), reason="3.9 has no list of its standard library")
def test_only_the_bridge_imports_peers_and_only_when_called():
    outside = set()
    for module, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import) or (
                isinstance(node, ast.ImportFrom) and not node.level
            ):
                name = getattr(node, "module", None) or node.names[0].name
                if name.split(".")[0] not in sys.stdlib_module_names:
                    assert node not in tree.body
                    outside.add(module)
    assert outside == {("interop", "adapter"), ("estimators", "base")}
