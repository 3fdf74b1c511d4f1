"""Hypothesis profiles, the ledger that ends a run, and z3's second opinion.

A claim's docstring opens with "section; verdict". Tests of the same name with _sampled, _example
or _counterexample at the end belong to it.
"""

import os
import re

import pytest
from hypothesis import HealthCheck, Phase, settings

from refclf.theorems.core import paths

from . import ledger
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


@pytest.fixture(autouse=True)
def replayed_by_z3(monkeypatch):
    if os.environ.get("REFCLF_Z3"):
        monkeypatch.setattr(paths, "is_contradiction", REPLAY)
    yield
    assert REPLAY.unconfirmed() == []


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name == "test_index.py")  # it reads the ledger


def pytest_runtest_setup():
    ledger.NOTES.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    own = getattr(item, "originalname", "")
    name = re.sub("_(sampled|example|counterexample)$", "", own)
    test = getattr(getattr(item, "module", None), name, None)
    heading = (test.__doc__ or "").split("\n")[0].split("; ")
    if len(heading) == 2 and (call.when == "call" or not report.passed):
        slug = name.removeprefix("test_").replace("_", "-")
        shown = ledger.ROWS.get(slug, ledger.Row(heading[0], slug, heading[1], ""))
        if not report.passed:
            evidence = f"{report.outcome.upper()}: {own}"
        elif own == name and not shown.evidence:
            evidence = ledger.evidence(test)
        elif own.endswith("counterexample") and shown.verdict == "wrong":
            evidence = f"refuted; its correction is {shown.evidence or 'not run'}"
        else:
            evidence = shown.evidence
        ledger.ROWS[slug] = shown._replace(evidence=evidence)
    return report


def pytest_terminal_summary(terminalreporter):
    if ledger.ROWS:
        terminalreporter.section("ledger")
        for row in [("section", "claim", "verdict", "evidence"), *ledger.ROWS.values()]:
            terminalreporter.line("{:<9}{:<40}{:<18}{}".format(*row))
    if REPLAY.seen:
        terminalreporter.line(f"z3 was asked about {len(REPLAY.seen):,} contradictions")
