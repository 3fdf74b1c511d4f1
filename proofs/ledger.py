"""What each test has shown. The words that prove write here, and `conftest` reads it."""

import re

from .claims import CLAIMS, WEAKER, slug_of

ANY_SIZE, ALL_REALS, AT_A_SIZE = "proved for any size", "proved for all reals", "proved at"
AXIOM = "given the axiom"

NOTES = {}  # of the test that is running: "grade", "axiom", "explanation" and "sizes"
EVIDENCE = {}  # by slug, for each claim whose test has run


class NotProved(AssertionError):
    """The prover found neither a proof nor a counterexample."""


def note(outcome, grade):
    """Fail the test unless its theorem is proved."""
    __tracebackhide__ = True
    NOTES["explanation"] = outcome.explain()
    if not outcome:
        raise (NotProved if outcome.status == "unknown" else AssertionError)(outcome.reason)
    NOTES["grade"] = grade


def size(**named):
    """A size that a theorem fixes, as in size(N=3). The ledger will state it."""
    ((name, value),) = named.items()
    NOTES.setdefault("sizes", {}).setdefault(name, set()).add(value)
    return value


def enter(slug, test, error):
    """Record a test of a claim: its theorem, or else a companion such as its sampled check."""
    earlier, kind = EVIDENCE.get(slug), slug_of(test.__name__).removeprefix(slug).lstrip("-")
    if not kind:
        EVIDENCE[slug] = _failure(error) if error else _evidence(test)
    elif error:
        fault = "fails" if isinstance(error, AssertionError) else _failure(error)
        EVIDENCE[slug] = f"{earlier}; " * bool(earlier) + f"its {kind} test {fault}"
    elif earlier is None:
        EVIDENCE[slug] = f"its {kind} test passes"
    elif kind == "counterexample" and CLAIMS[slug].verdict == "wrong" and "proved " in earlier:
        EVIDENCE[slug] = f"refuted; its correction is {earlier}"


def _failure(error):
    if isinstance(error, NotProved):
        raised = re.search(r"decided: (it|line \d+ of \S+) raises (\w+)", str(error))
        return f"raises {raised[2]}" if raised else "could not be proved"
    if isinstance(error, AssertionError):
        return "FALSE"
    return f"raises {type(error).__name__}"


def _evidence(test):
    """What a test that has just passed has shown."""
    sizes, grade = NOTES.get("sizes", {}), NOTES.get("grade")
    if grade == ALL_REALS and sizes:
        named = {name: values for name, values in sizes.items() if name != "length"} or sizes
        words = (f"{name} = {' and '.join(map(str, sorted(named[name])))}" for name in named)
        grade = f"{AT_A_SIZE} {', '.join(words)}"
    grade = grade or ("sampled" if hasattr(test, "hypothesis") else "chosen cases")
    if NOTES.get("axiom"):
        grade += f", {AXIOM}"
    weaker = " ".join(test.__doc__.partition(WEAKER)[2].split()).rstrip(".")
    return f"{grade}, in a weaker form: {weaker}" if weaker else grade
