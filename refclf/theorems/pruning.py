"""Picking out, of all that a search did, what its contradictions rest on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .any_size.sums import is_a_count
from .core.algebra import Formula, Poly, as_formula
from .core.paths import Path, Reason, Signs, Split
from .core.runs import Check


class Ending(NamedTuple):
    """One case of a proof."""

    cases: list[Split]
    steps: list[Split]


def reason_for(split: Split) -> Reason | None:
    return split.question.reason if split.question else None


def needed(splits: Sequence[Split], wanted: Iterable[Formula] = ()) -> list[Split]:
    """Those that a contradiction rests on, or that the signs of the wanted formulas do."""
    formulas, found = set(wanted), []
    polys = {f for x in formulas for f, _ in x.powers}
    names = {name for x in formulas for name in x.names}
    for split in reversed(splits):
        question, reason = split.question, reason_for(split)
        is_asked = question is not None and question.x in formulas
        if split.signs and not (split.f in polys or split.solves in names or is_asked):
            continue
        found.append(split)
        polys |= {f for terms in split.contradictions for x in terms for f, _ in x.powers}
        if question and (reason or split.choice is None):
            about = [question.x, *(reason.needs if reason else ())]
            formulas.update(about[1:])
            polys |= {f for x in (*about, question.simplified) for f, _ in x.powers}
            names |= {name for x in about for name in x.names}
        for inner in (s for path in (reason.proof if reason else ()) for s in _needed_by(path)):
            polys.add(inner.f)
            names.update([inner.solves] if inner.solves else [])
    return found[::-1]


_NEEDED: WeakKeyDictionary[Path, list[Split]] = WeakKeyDictionary()


def _needed_by(path: Path) -> list[Split]:
    if path not in _NEEDED:
        _NEEDED[path] = needed(path.splits)
    return _NEEDED[path]


def _innermost(proof: Sequence[Path]) -> Iterator[Path]:
    """A path that ended because a trial from it succeeded gives way to the trial's own paths."""
    for path in proof:
        reason = reason_for(path.splits[-1]) if path.splits else None
        yield from _innermost(reason.proof) if reason and not reason.text else [path]


def _case_of(split: Split) -> Hashable:
    """What was chosen to get this fact, if anything."""
    reason = reason_for(split)
    if split.choice is not None:
        return split.f, split.signs
    if split.question and reason and reason.choice is not None:
        return split.question.x, split.question.signs
    return None


def endings(proof: Sequence[Path]) -> list[Ending]:
    """An ending that needs only some of another's cases covers it: the rest were dead ends."""
    found: dict[frozenset[Hashable], Ending] = {}
    for path in _innermost(proof):
        steps, own = _needed_by(path), set(map(id, path.splits[proof[0].inherited :]))
        cases = [split for split in steps if id(split) in own and _case_of(split)]
        found.setdefault(frozenset(map(_case_of, cases)), Ending(cases, steps))
    kept = [ending for key, ending in found.items() if not any(other < key for other in found)]
    return [ending for ending in kept if not _is_absurd(ending)] or kept


def _is_absurd(ending: Ending) -> bool:
    """Whether its case is false at sight, as y = -1 is where y = 1."""
    return ending.cases[-1:] == ending.steps[-1:] and not ending.steps[-1].contradictions


def forks(checks: Sequence[Check]) -> set[Poly]:
    """Where the statement goes on both ways. One way of a premise or an assert ends at once."""
    ways: dict[Poly, set[Signs]] = defaultdict(set)
    for check in checks:
        chosen = [split for split in check.splits if split.choice is not None]
        for split in chosen[:-1] if check.proof else chosen:
            ways[split.f].add(split.signs)
    both = {f for f, found in ways.items() if any(not a & b for a in found for b in found)}
    return {f for f in both if not is_a_count(as_formula(f))}
