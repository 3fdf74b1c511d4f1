"""The tools that plant bugs still fit the source."""

import pytest

from . import mutation, sabotage
from .samples import ROOT


@pytest.mark.parametrize(("module", "old", "new"), sabotage.PLANTED)
def test_each_planted_bug_still_applies(module, old, new):
    source = (ROOT / f"refclf/textbook/{module}.py").read_text(encoding="utf-8")
    assert old in source
    compile(source.replace(old, new, 1), module, "exec")


@pytest.mark.parametrize(("patterns", "tests"), mutation.TARGETS.values())
def test_each_target_of_mutation_exists(patterns, tests):
    assert all(list((ROOT / "refclf").glob(pattern)) for pattern in patterns)
    assert [test for test in tests if not (ROOT / test).exists()] == []
