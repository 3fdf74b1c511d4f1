"""The options, Hypothesis profiles, the ledger that ends a run, and z3's second opinion.

A claim's docstring opens with "section; verdict". Tests of the same name with _sampled, _example
or _counterexample at the end belong to it.
"""

import os
import re
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

from refclf.theorems.core import paths

from . import claims, ledger
from .implementation import NOT_USED, Implementation, is_about_our_messages
from .replay import Replay

_COMMON = {
    "deadline": None,
    "database": None,
    "derandomize": True,
    "suppress_health_check": [HealthCheck.too_slow],
}
settings.register_profile("quick", max_examples=20, **_COMMON)
settings.register_profile("thorough", max_examples=2000, **_COMMON)
settings.register_profile(
    "mutation", settings.get_profile("quick"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile(os.environ.get("REFCLF_PROFILE", "quick"))
REPLAY = Replay()
READERS = pytest.StashKey()  # their Implementation
EXPLAINED = {}


def pytest_addoption(parser):
    group = parser.getgroup("proofs")
    group.addoption("--explain", action="store_true", help="print the proof of each theorem run")
    group.addoption("--implementation", metavar="FILE", help="test the functions in this file")
    group.addoption("--write-claims", action="store_true", help="write docs/claims.md")


def pytest_configure(config):
    if file := config.getoption("implementation"):
        config.stash[READERS] = Implementation(file)
        config.option.reportchars = "fE"  # most tests are skipped


def pytest_itemcollected(item):
    item.extra_keyword_matches.add(item.name.replace("_", "-"))  # as the ledger spells it


@pytest.fixture(autouse=True)
def replayed_by_z3(monkeypatch):
    if os.environ.get("REFCLF_Z3"):
        monkeypatch.setattr(paths, "is_contradiction", REPLAY)
    yield
    assert REPLAY.unconfirmed() == []


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.path.name == "test_index.py")  # it reads the ledger
    if READERS in config.stash:
        items[:] = [item for item in items if _slug_of(item) and not is_about_our_messages(item)]


def _slug_of(item):
    name = re.sub("_(sampled|example|counterexample)$", "", getattr(item, "originalname", ""))
    is_ours = item.path.parent == claims.ROOT / "proofs"
    return slug if is_ours and (slug := claims.slug_of(name)) in claims.CLAIMS else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    ledger.NOTES.clear()
    if not (readers := item.config.stash.get(READERS, None)):
        return (yield)
    readers.watch()
    try:
        result = yield
    finally:
        sys.setprofile(None)
    return result if readers.is_used else pytest.skip(NOT_USED)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    slug = _slug_of(item)
    if slug and not report.skipped and (call.when == "call" or report.failed):
        error = call.excinfo.value if call.excinfo else None
        ledger.enter(slug, item.function, error)
        if "explanation" in ledger.NOTES:
            EXPLAINED[slug] = ledger.NOTES["explanation"]
    return report


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("explain"):
        for slug, text in EXPLAINED.items():
            terminalreporter.section(slug)
            terminalreporter.line(text)
    if readers := config.stash.get(READERS, None):
        terminalreporter.line(readers.summary())
        if not ledger.EVIDENCE:
            terminalreporter.line("None of the chosen claims uses those functions.")
    if ledger.EVIDENCE:
        terminalreporter.section(
            f"the claims that use {readers.file.name}" if readers else "ledger"
        )
        row = "{:<9}{:<39} {:<18}{}".format
        terminalreporter.line(row("section", "claim", "in the notes", "evidence"))
        for slug, evidence in ledger.EVIDENCE.items():
            claim = claims.CLAIMS[slug]
            terminalreporter.line(row(claim.section, slug, claim.verdict, evidence))
    if REPLAY.seen:
        terminalreporter.line(f"z3 was asked about {len(REPLAY.seen):,} contradictions")
