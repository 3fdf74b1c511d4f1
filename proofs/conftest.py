"""Hypothesis profiles, and the ledger that ends a run.

A claim's docstring opens with "section; verdict; evidence". Tests of the same name with
_sampled, _example or _counterexample at the end belong to it.
"""

import os
import re

import pytest
from hypothesis import HealthCheck, Phase, settings

from refclf.theorems import trusted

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    name = re.sub("_(sampled|example|counterexample)$", "", getattr(item, "originalname", ""))
    heading = (getattr(getattr(item, "module", None), name, None).__doc__ or "").split("\n")[0]
    if heading.count(";") == 2:
        slug = name.removeprefix("test_").replace("_", "-")
        section, verdict, evidence = heading.split("; ")
        report.user_properties.append(("claim", (section, slug, verdict, evidence)))
    return report


def pytest_terminal_summary(terminalreporter):
    ledger = {}
    for outcome in ("passed", "skipped", "failed", "error"):  # a later outcome overrides
        for report in terminalreporter.stats.get(outcome, []):
            if claim := dict(getattr(report, "user_properties", [])).get("claim"):
                section, slug, verdict, evidence = claim
                shown = verdict if outcome == "passed" else f"PROOF {outcome.upper()}"
                ledger[slug] = report.location[:2], (section, slug, shown, evidence)
    if ledger:
        terminalreporter.section("ledger")
        for _, row in [
            (None, ("section", "claim", "verdict", "evidence")),
            *sorted(ledger.values()),
        ]:
            terminalreporter.line("{:<9}{:<40}{:<18}{}".format(*row))


REPLAY = Replay()


@pytest.fixture(autouse=True)
def replayed_by_z3(monkeypatch):
    if os.environ.get("REFCLF_Z3"):
        monkeypatch.setattr(trusted, "is_contradiction", REPLAY)
    yield
    assert REPLAY.unconfirmed() == []
