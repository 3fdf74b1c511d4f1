"""Each claim's slug, proof, docstring and docs stay in step."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from . import ledger

ROOT = Path(__file__).parents[1]


def read(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


TESTS = {
    node.name.removeprefix("test_").replace("_", "-"): node
    for source in read("proofs/test_[0-9]*.py")
    for node in ast.parse(source).body
    if getattr(node, "name", "").startswith("test_")
}
HEADINGS = {
    slug: ast.get_docstring(test).splitlines()[0].split("; ")
    for slug, test in TESTS.items()
    if not slug.endswith(("-sampled", "-example", "-counterexample"))
}
VERDICTS = {slug: verdict for slug, (section, verdict) in HEADINGS.items() if section[0].isdigit()}


def citations():
    """(claim, file, function) for each claim that a function's docstring names."""
    for path in sorted(ROOT.glob("refclf/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef):
                for slug in re.findall(
                    r"\s\[([a-z][a-z0-9-]{4,})\]", ast.get_docstring(node) or ""
                ):
                    yield slug, path.relative_to(ROOT), node


@pytest.fixture
def rows():
    if ledger.ROWS.keys() != HEADINGS.keys():
        pytest.skip("the ledger is whole only if all of proofs/ runs, in one process")
    return [ledger.ROWS[slug] for slug in HEADINGS]


def test_the_table_is_the_ledger(rows):
    (page,) = read("docs/proofs.md")
    assert re.findall(r"^\| (\S+) \| \[(.+)\]\(.+\) \| (.+) \| (.+) \|$", page, re.M) == rows


def test_the_counts_are_the_ledgers(rows):
    def count(words):
        return sum(words in row.evidence for row in rows if row.slug in VERDICTS)

    any_size, all_reals = count(ledger.ANY_SIZE), count(ledger.ALL_REALS)
    others = len(VERDICTS) - any_size - all_reals
    for text in [*read("docs/proofs.md"), *read("README.md")]:
        words = " ".join(text.split())
        assert f"Of the {len(VERDICTS)} claims" in words
        assert f"{any_size} are proved for any number of rows, columns and classes" in words
        assert f"{count(ledger.AXIOM)} of those given one axiom" in words
        assert f"The other {all_reals} have no size, and are proved for all reals" in words
    assert others == 0


def test_each_claim_that_needs_mending_has_a_counterexample():
    for slug, verdict in VERDICTS.items():
        assert (f"{slug}-counterexample" in TESTS) == (verdict != "holds"), slug


def test_the_errata():
    counts = {"holds": 29, "holds in context": 8, "conditional": 5, "wrong": 11}
    assert Counter(VERDICTS.values()) == counts
    (page,) = read("docs/errata.md")
    errors = {slug for slug, verdict in VERDICTS.items() if verdict in ("wrong", "conditional")}
    implicit = {slug for slug, verdict in VERDICTS.items() if verdict == "holds in context"}
    assert set(re.findall(r"^### (.+)", page, re.M)) == errors
    assert set(re.findall(r"^\| \S+ \| \[(.+?)\]", page, re.M)) == implicit


def test_each_claim_is_cited_by_one_function():
    assert sorted(slug for slug, _, _ in citations()) == sorted(VERDICTS)
