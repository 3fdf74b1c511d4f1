"""What each test has shown. The words that prove write here, and `conftest` reads it."""

from typing import NamedTuple

ANY_SIZE, ALL_REALS, AT_A_SIZE = "proved for any size", "proved for all reals", "proved at"
AXIOM = "given the axiom"

NOTES = {}  # of the test that is running: "grade", "axiom", and each size that it fixed
ROWS = {}  # slug -> Row, for each claim whose test has run


class Row(NamedTuple):
    section: str
    slug: str
    verdict: str
    evidence: str


class NotProved(AssertionError):
    """The prover found neither a proof nor a counterexample."""


def note(outcome, grade):
    """Fail the test unless its theorem is proved."""
    NOTES["explanation"] = outcome.explain()
    if not outcome:
        raise (NotProved if outcome.status == "unknown" else AssertionError)(outcome.reason)
    NOTES["grade"] = grade


def size(**named):
    """A size that a theorem fixes, as in size(N=3). The ledger will state it."""
    ((name, value),) = named.items()
    NOTES.setdefault("sizes", {}).setdefault(name, set()).add(value)
    return value


def evidence(test):
    """What a test that has just passed has shown."""
    sizes, grade = NOTES.get("sizes", {}), NOTES.get("grade")
    if grade == ALL_REALS and sizes:
        named = {name: values for name, values in sizes.items() if name != "length"} or sizes
        words = (f"{name} = {' and '.join(map(str, sorted(named[name])))}" for name in named)
        grade = f"{AT_A_SIZE} {', '.join(words)}"
    grade = grade or ("sampled" if hasattr(test, "hypothesis") else "chosen cases")
    return f"{grade}, {AXIOM}" if NOTES.get("axiom") else grade
