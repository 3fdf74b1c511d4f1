"""The claims as the source states them, and docs/claims.md, which adds the ledger's evidence."""

import ast
import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/claims.md"
COMPANIONS = "-sampled", "-example", "-counterexample"
WEAKER = "Weaker form: "
INTRODUCTION = """# Claims

Each claim of [the notes](guide.md), in their order, with the line of code that it is about and the
line of its theorem. Where the notes are wrong, the statement is the correction, and the
[errata](errata.md) have the counterexample. [Proofs](proofs.md) says what each kind of evidence is
worth. The verdicts are model-labelled. `pytest proofs --write-claims` writes this page.
"""
TITLES = {"basis": "What the algorithms rest on", "axiom": "The axiom"}


class Place(NamedTuple):
    path: Path
    function: ast.FunctionDef

    def link(self):
        return f"[`{self.function.name}`](../{self.path.as_posix()}#L{self.function.lineno})"


class Claim(NamedTuple):
    section: str
    verdict: str
    statement: str
    theorem: Place


def _functions(pattern):
    for path in sorted(ROOT.glob(pattern)):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        for node in (node for node in nodes if isinstance(node, ast.FunctionDef)):
            yield Place(path.relative_to(ROOT), node)


def slug_of(name):
    return name.removeprefix("test_").replace("_", "-")


def _claim(place):
    heading, _, text = ast.get_docstring(place.function).partition("\n")
    return Claim(*heading.split("; "), " ".join(text.split(WEAKER)[0].split()), place)


TESTS = {
    slug_of(place.function.name): place
    for place in _functions("proofs/test_[0-9]*.py")
    if place.function.name.startswith("test_")
}
CLAIMS = {slug: _claim(place) for slug, place in TESTS.items() if not slug.endswith(COMPANIONS)}


def citations():
    """(claim, place) for each claim that a function's docstring names."""
    for place in _functions("refclf/**/*.py"):
        for slug in re.findall(
            r"\s\[([a-z][a-z0-9-]{4,})\]", ast.get_docstring(place.function) or ""
        ):
            yield slug, place


def evidence_on_the_page():
    return dict(re.findall(r"^\| ([a-z0-9-]+) \|.* \| ([^|]+) \|$", PAGE.read_text("utf-8"), re.M))


def page(evidence):
    code, lines = dict(citations()), [INTRODUCTION.rstrip()]
    rank = {"basis": 1, "axiom": 2}
    in_order = sorted(CLAIMS, key=lambda slug: rank.get(CLAIMS[slug].section, 0))
    for section, slugs in groupby(in_order, lambda slug: CLAIMS[slug].section):
        lines += ["", f"## {TITLES.get(section, section)}", ""]
        lines += ["| Claim | Statement | Verdict | Code | Theorem | Evidence |", "|---" * 6 + "|"]
        for slug in slugs:
            claim = CLAIMS[slug]
            statement = re.sub(r"\|\|(.+?)\|\|", r"‖\1‖", claim.statement).replace(
                "|", "\N{DIVIDES}"
            )
            function = code[slug].link() if slug in code else ""
            cells = slug, statement, claim.verdict, function, claim.theorem.link()
            lines.append(f"| {' | '.join(cells)} | {evidence.get(slug, 'not run')} |")
    return "\n".join([*lines, ""])
