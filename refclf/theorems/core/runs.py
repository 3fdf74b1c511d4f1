"""A statement holds for all reals if `every_path` yields no run that failed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, Optional, Protocol, cast

from .algebra import Formula, T
from .paths import ANY, ZERO, Impossible, Path, Reason, Search, Signs, Split, Stuck, Trail, Unproved
from .reals import Line, Real, Run, Size, current, within

Proof = tuple[Path, ...]  # paths that cover every case, and each end in a contradiction


class Rescuer(Search, Protocol):
    def rescue(self, run: Run) -> None:
        """Look for a contradiction on a path that fails, by way of any rule."""


class Check(NamedTuple):
    """A comparison that could go only one way, or a failure that was ruled out."""

    line: Optional[Line]
    splits: list[Split]  # up to there
    comparison: Optional[tuple[Formula, Formula, Formula, Signs]] = None  # x, y, x - y
    proof: Proof = ()
    failure: BaseException | None = None


class SymbolicRun(Run):
    """A run that also notes what was checked, for the explanation."""

    def __init__(
        self,
        statement: Callable[[], object],
        path: Path,
        checks: list[Check],
        size: Size | None = None,
    ) -> None:
        super().__init__(statement, path)
        self.checks, self.size = checks, size

    def compare(self, x: Real, symbol: str, y: Real, signs: Signs) -> bool:
        path, start = self.path, len(self.path.splits)
        answer = super().compare(x, symbol, y, signs)
        is_new = path.depth == len(path.trail)  # or else an earlier run has noted it
        if is_new and self.is_in_line and all(s.choice is None for s in path.splits[start:]):
            found = (
                x.value,
                y.value,
                path.simplified(x.value - y.value),
                signs if answer else ANY - signs,
            )
            self.checks.append(Check(self.line, list(path.splits), found))
        return answer


def branches(action: Callable[[], T], budget: int) -> Iterator[tuple[Path, T | None]]:
    """Do something once for each way that it can go, from the current path and without changing it.

    Each branch comes with the result, or else has `ended`.
    """
    run, start = current(), current().path
    waiting: list[Trail] = [[]]
    while waiting:
        path, result = start.branch(budget, waiting.pop()), None
        with within(run, path), suppress(Impossible, Stuck):  # each is kept in the path
            result = action()
        if path.depth < len(path.trail) and not isinstance(path.ended, Stuck):
            path.ended = Stuck("it does not do the same each time that it runs")
        waiting += path.others
        budget -= path.spent + len(path.trail)
        yield path, result
        start.spend(path.spent + len(path.trail))


def refutation(tactic: Callable[[], object], budget: int) -> Proof:
    """The branches of a tactic, if each ends in a contradiction. Otherwise none."""

    def attempt() -> list[Proof]:
        closed = []
        for path, _ in branches(tactic, budget):
            if not isinstance(path.ended, Impossible):
                current().path.spend(path.spent)
                return [()]
            closed.append(path)
        return [tuple(closed)]

    return current().path.choose("a refutation", attempt)


def rule_out(tactic: Callable[[], object], budget: int) -> None:
    """End the current path if the tactic refutes it. If not, the path is left as it was."""
    if proof := refutation(tactic, budget):
        current().path.assume(Formula(1), ZERO, Reason("", proof=proof))


def is_ruled_out(run: Run, failure: BaseException) -> bool:
    """Whether the search shows that nothing takes the current path, on which the run fails."""
    path = run.path
    search = cast(Rescuer, path.search)
    proof = refutation(lambda: search.rescue(run), path.budget - path.spent)
    if (
        proof
        and isinstance(run, SymbolicRun)
        and (run.is_in_line or isinstance(failure, AssertionError))
    ):
        run.checks.append(Check(run.line, list(path.splits), None, proof, failure))
    return bool(proof)


def follow(run: Run) -> Run | None:
    """Carry out a run. None if no reals that meet the premises take its path."""
    path = run.path
    with within(run), suppress(Impossible, Stuck):  # each is kept in the path
        run.go()
        if run.failure and isinstance(run, SymbolicRun) and path.depth == len(path.trail):
            path.ended, run.conditions = None, dict(path.facts)
            if not isinstance(run.failure, Unproved) and is_ruled_out(run, run.failure):
                path.end(Impossible())
    if path.depth < len(path.trail):
        run.failure = Stuck("it does not do the same each time that it runs")
        return run
    return None if isinstance(path.ended, Impossible) else run


def every_path(
    new_run: Callable[[Path], SymbolicRun], search: Rescuer, budget: int
) -> Iterator[Run]:
    """The runs that are not ruled out. One path may take a third of the budget."""
    waiting: deque[Trail] = deque([[]])
    left = budget
    while waiting:
        if left < 0:
            raise Stuck(f"its paths passed the budget of {budget:,} steps")
        path = Path(search, budget // 3, waiting.popleft())
        run = follow(new_run(path))
        waiting += path.others
        left -= path.spent + len(path.trail)
        if run:
            yield run
