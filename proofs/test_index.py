"""Each claim's slug, proof, docstring and docs stay in step."""

import ast
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Claim(NamedTuple):
    section: str
    slug: str
    verdict: str
    evidence: str


def read(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


def slug(name):
    return name.removeprefix("test_").replace("_", "-")


TESTS = {
    slug(node.name): node
    for source in read("proofs/test_[0-9]*.py")
    for node in ast.parse(source).body
    if getattr(node, "name", "").startswith("test_")
}
CLAIMS = []
for name, test in TESTS.items():
    if not name.endswith(("-sampled", "-example", "-counterexample")):
        section, verdict, evidence = ast.get_docstring(test).splitlines()[0].split("; ")
        CLAIMS.append(Claim(section, name, verdict, evidence))
NOTES = [claim for claim in CLAIMS if claim.section != "basis"]


def test_the_evidence_is_what_the_ledger_says():
    for claim in CLAIMS:
        is_theorem = "theorem" in map(ast.unparse, TESTS[claim.slug].decorator_list)
        assert is_theorem == ("proved" in claim.evidence), claim
        assert claim.evidence.startswith("refuted") == (claim.verdict == "wrong"), claim
        assert (f"{claim.slug}-counterexample" in TESTS) == (claim.verdict != "holds"), claim


def test_the_table_of_claims():
    (page,) = read("docs/proofs.md")
    rows = re.findall(r"^\| (\S+) \| \[(.+)\]\(.+\) \| (.+) \| (.+) \|$", page, re.M)
    assert rows == CLAIMS
    proved = sum("proved" in claim.evidence for claim in NOTES)
    assert all(
        f"{proved} of the {len(NOTES)} claims" in text for text in [page, *read("README.md")]
    )


def test_the_errata():
    verdicts = Counter(claim.verdict for claim in NOTES)
    assert verdicts == {"holds": 29, "holds in context": 8, "conditional": 5, "wrong": 11}
    (page,) = read("docs/errata.md")
    errors = {claim.slug for claim in NOTES if claim.verdict in ("wrong", "conditional")}
    implicit = {claim.slug for claim in NOTES if claim.verdict == "holds in context"}
    assert set(re.findall(r"^### (.+)", page, re.M)) == errors
    assert set(re.findall(r"^\| \S+ \| \[(.+?)\]", page, re.M)) == implicit


def test_each_claim_is_named_where_it_is_implemented():
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef)
    nodes = (node for source in read("refclf/**/*.py") for node in ast.walk(ast.parse(source)))
    docstrings = " ".join(
        ast.get_docstring(node) or "" for node in nodes if isinstance(node, documented)
    )
    named = set(re.findall(r"\s\[([a-z][a-z0-9-]{4,})\]", docstrings))
    assert named == {claim.slug for claim in NOTES}
