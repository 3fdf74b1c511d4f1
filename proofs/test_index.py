"""Each claim's slug, proof, docstring and docs stay in step."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def read(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


def test_claims_are_in_step():
    trees = map(ast.parse, read("proofs/test_[0-9]*.py"))
    proofs = [
        node
        for tree in trees
        for node in tree.body
        if getattr(node, "name", "").startswith("test_")
    ]
    claims = []
    for proof in proofs:
        heading, statement = ast.get_docstring(proof).split("\n", 1)
        section, verdict, evidence = heading.split("; ")
        claims.append(
            (section, proof.name.removeprefix("test_").replace("_", "-"), verdict, evidence)
        )
        asserts = [
            node
            for node in ast.walk(proof)
            if isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant)
        ]
        assert statement and len(asserts) >= (1 if verdict == "holds" else 2), proof.name
        assert evidence.startswith("refuted") == (verdict == "wrong")

    (table,), (errata,) = read("docs/proofs.md"), read("docs/errata.md")
    assert re.findall(r"^\| (\S+) \| \[(.+)\]\(.+\) \| (\w+) \| (.+) \|$", table, re.M) == claims
    notes = {slug: verdict for section, slug, verdict, _ in claims if section != "basis"}
    assert Counter(notes.values()) == {"holds": 29, "conditional": 13, "wrong": 11}
    assert set(re.findall(r"^### (.+)", errata, re.M)) == {s for s in notes if notes[s] != "holds"}

    documented = (ast.Module, ast.ClassDef, ast.FunctionDef)
    nodes = (node for source in read("refclf/**/*.py") for node in ast.walk(ast.parse(source)))
    docstrings = " ".join(
        ast.get_docstring(node) or "" for node in nodes if isinstance(node, documented)
    )
    assert set(re.findall(r"\s\[([a-z][a-z0-9-]{4,})\]", docstrings)) == set(notes)
