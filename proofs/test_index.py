"""Each claim's slug, proof, docstring and docs stay in step."""

import re
from collections import Counter

from . import claims, ledger
from .claims import CLAIMS, ROOT, TESTS, citations

VERDICTS = {slug: claim.verdict for slug, claim in CLAIMS.items() if claim.section[0].isdigit()}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_page_of_claims_is_current(request):
    """The evidence is that of this run, for each claim whose tests it has all run."""
    ran = {claims.slug_of(getattr(item, "originalname", "")) for item in request.session.items}
    is_whole = ran >= TESTS.keys() and not hasattr(request.config, "workerinput")
    page = claims.page(ledger.EVIDENCE if is_whole else claims.evidence_on_the_page())
    if request.config.getoption("write_claims"):
        claims.PAGE.write_text(page, encoding="utf-8")
    assert read("docs/claims.md") == page, "run pytest proofs --write-claims"


def test_the_counts_are_those_of_the_page():
    evidence = claims.evidence_on_the_page()

    def count(words):
        return sum(words in evidence[slug] for slug in VERDICTS)

    any_size, all_reals = count(ledger.ANY_SIZE), count(ledger.ALL_REALS)
    assert any_size + all_reals == len(VERDICTS)
    assert [slug for slug in evidence if ledger.AXIOM in evidence[slug]] == ["mmc-iff"]
    for name in "docs/proofs.md", "README.md":
        words = " ".join(read(name).split())
        assert f"Of the {len(VERDICTS)} claims" in words
        assert f"{any_size} are proved for any number of rows, columns and classes" in words
        assert f"The other {all_reals} are about single numbers" in words


def test_each_claim_that_needs_mending_has_a_counterexample():
    for slug, verdict in VERDICTS.items():
        assert (f"{slug}-counterexample" in TESTS) == (verdict != "holds"), slug


def test_the_errata():
    counts = {"holds": 29, "holds in context": 8, "conditional": 5, "wrong": 11}
    assert Counter(VERDICTS.values()) == counts
    page = read("docs/errata.md")
    errors = {slug for slug, verdict in VERDICTS.items() if verdict in ("wrong", "conditional")}
    implicit = {slug for slug, verdict in VERDICTS.items() if verdict == "holds in context"}
    assert set(re.findall(r"^### (.+)", page, re.M)) == errors
    assert set(re.findall(r"^\| \S+ \| \[(.+?)\]", page, re.M)) == implicit


def test_each_claim_is_cited_by_one_function():
    cited = Counter(slug for slug, _ in citations())
    assert VERDICTS.keys() <= cited.keys() <= CLAIMS.keys()
    assert set(cited.values()) == {1}
