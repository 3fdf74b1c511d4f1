"""A proof as text. It is made from what the paths checked, and has no step of its own."""

from __future__ import annotations

import linecache
from collections import defaultdict
from collections.abc import Iterable, Sequence

from .any_size.induction import BrokenInvariant
from .any_size.quantifiers import SUPPOSED
from .core.algebra import Atom, Formula, Poly, as_formula, of_atom, scaled
from .core.paths import ANY, RESTATED, ZERO, Path, Question, Signs, Split, known, possible, relation
from .core.reals import Line
from .core.runs import Check
from .notation import Notation, joined, orientation
from .pruning import endings, forks, needed, reason_for

Blocks = dict[str, list[str]]  # the steps in each case
_NOT_CLAIMS = "if ", "elif ", "while ", "assume("


def source_of(line: Line | None) -> str:
    text = linecache.getline(line.file, line.number).strip() if line else ""
    return "".join(c if c.isprintable() else " " for c in text[:200])


def explanation(checks: Sequence[Check], name: str) -> str:
    """`name` is that of the statement's function."""
    checks = [check for check in checks if check.proof or _is_a_claim(check, name)]
    writer = _Writer(forks(checks))
    by_line: dict[Line | None, Blocks] = defaultdict(dict)
    for check in checks:
        case, steps = writer.check(check)
        earlier = by_line[check.line].setdefault(case, [])
        earlier += [] if "\n".join(steps) in "\n".join(earlier) else steps
    text = []
    for line in sorted(by_line, key=lambda line: line.number if line else 0):
        if steps := _by_case(by_line[line]):
            text += [_heading(line, name), *_indented(steps)]
    if names := writer.notation.abbreviations:
        text += ["Here", *(f"  {short}{at} = {long}" for (at, long), short in names.items())]
    return "\n".join(text) or "What it claims is among its premises, or holds by its definitions."


def is_plainly_positive(f: Poly) -> bool:
    return all(c > 0 and all(atom.function in ("exp", "sqrt") for atom, _ in m) for m, c in f)


def _heading(line: Line | None, name: str) -> str:
    if line is None:
        return "The statement:"
    where = "" if line.function == name or line.function[0] == "<" else f" of {line.function}"
    return f"Line {line.number}{where}: {source_of(line)}".rstrip()


def _is_a_claim(check: Check, name: str) -> bool:
    line, source = check.line, source_of(check.line)
    is_own = line is not None and line.function in (name, "<genexpr>")
    is_step = source.startswith(_NOT_CLAIMS) or (" = " in source and name != "<lambda>")
    is_trivial = check.comparison is not None and not check.comparison[2].c
    return (source.startswith("assert") and (is_own or not is_trivial)) or (is_own and not is_step)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _by_case(blocks: Blocks) -> list[str]:
    """Cases that have the same steps share them."""
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for case, steps in blocks.items():
        if steps:
            alike[tuple(steps)].append(case)
    lines: list[str] = []
    for same, cases in alike.items():
        lines += same if "" in cases else [f"Where {', or '.join(cases)}:", *_indented(same)]
    return lines


class _Writer:
    def __init__(self, forks: set[Poly]) -> None:
        self.forks, self.notation = forks, Notation()
        self.shown: list[Sequence[Path]] = []  # the lemmas that have been proved above

    def check(self, check: Check) -> tuple[str, list[str]]:
        """Its case, and its steps."""
        chosen = [split for split in check.splits if split.choice is not None]
        cases = [split for split in chosen if split.f in self.forks]
        if check.comparison:
            return self._case(cases), self._comparison(check.splits, cases, *check.comparison)
        used = [split for ending in endings(check.proof) for split in ending.steps]
        failing = [split for split in chosen[-1:] if split in used and split not in cases]
        is_scalar = not any(
            path.laws for path in check.proof
        )  # a law does not say what it rests on
        if is_scalar and chosen and chosen[-1] not in used and any(s in used for s in cases):
            cases = [split for split in cases if split in used]
            lines = ["This case cannot arise."]
        else:
            is_named = isinstance(check.failure, BrokenInvariant)
            what = f"It could be that {check.failure}" if is_named else "It could fail"
            lines = [f"{what} only if {self._fact(split)}." for split in failing]
        return self._case(cases), lines + self._proof(check.proof, [*cases, *failing])

    def _comparison(
        self,
        splits: list[Split],
        said: list[Split],
        x: Formula,
        y: Formula,
        gap: Formula,
        signs: Signs,
    ) -> list[str]:
        formula = self.notation.formula
        if x == y:
            return [f"Both sides are {formula(x)}."]
        used = needed(splits, [x - y, gap])
        asked = [s for s in used if s.choice is not None and s not in said]
        if any(s.question and s.question.x == x - y for s in asked):
            return []  # it has been assumed or shown already
        steps = self._steps(used, said)
        claim = f"{'So' if steps else 'It says that'} {formula(x)} {relation(signs)} {formula(y)}"
        if gap.powers and (y.c or gap != x):
            claim += f": the difference is {formula(gap)}"
        if len(gap.powers) > 1 or any(k != 1 for _, k in gap.powers):
            claim += ", whose factors give its sign"
        return [*steps, f"{claim}."]

    def _proof(self, proof: Sequence[Path], said: list[Split]) -> list[str]:
        found = endings(proof)
        return _by_case({self._case(e.cases): self._steps(e.steps, said + e.cases) for e in found})

    def _case(self, splits: list[Split]) -> str:
        latest = {split.f: split for split in splits}.values()
        facts = list(dict.fromkeys(map(self._fact, latest)))
        equal = {fact.split(" = ")[0] for fact in facts if " = " in fact}
        return " and ".join(fact for fact in facts if fact.split(" != ")[0] not in equal)

    def _fact(self, split: Split) -> str:
        if split.choice is None and split.question and split.question.reason:
            return self.notation.condition(split.question.x, split.question.signs)
        return self.notation.condition(as_formula(split.f), split.signs)

    def _steps(self, splits: list[Split], said: list[Split]) -> list[str]:
        steps: list[list[str]] = []
        facts: dict[Poly, Signs] = {}
        added = {
            f for s in splits for terms in s.contradictions for x in terms for f, _ in x.powers
        }
        for k, split in enumerate(splits):
            is_news = split not in said and split.signs not in (known(split.f, facts), ANY)
            if not split.signs:
                steps.append(self._ending(split, facts, said + splits[:k], split in said))
            elif is_news and not is_plainly_positive(split.f):
                if reason_for(split) is not RESTATED or split.f in added:
                    steps.append(self._step(split, said + splits[:k]))
            facts[split.f] = split.signs
        return [line for step in dict.fromkeys(map(tuple, steps)) for line in step]

    def _step(self, split: Split, said: list[Split]) -> list[str]:
        if split.question and split.question.reason:
            return self._given(split.question, said, split.solves)
        if split.choice is not None:
            return [f"We have {self._fact(split)}."]
        return [f"{self._fact(split)}, {self._why(split)}."] if split.contradictions else []

    def _ending(
        self, split: Split, facts: dict[Poly, Signs], said: list[Split], is_said: bool
    ) -> list[str]:
        question = split.question
        if not question or not question.reason:
            identities = " and ".join(self._identity(terms, ()) for terms in split.contradictions)
            return [f"But {identities}, and the signs of the two sides cannot agree."]
        x = question.simplified
        lines = [] if is_said or question.reason is RESTATED else self._given(question, said)
        if x != question.x:
            before, after = (self.notation.condition(v, question.signs) for v in (question.x, x))
            lines.append(f"By substitution, {before} becomes {after}.")
        if split.contradictions:
            return [*lines, f"That is false, {self._why(split)}."]
        if x.powers:
            opposite = self.notation.condition(x, possible(x, facts))
            return [
                *lines,
                f"But {opposite}." if len(opposite) < 60 else "That is a contradiction.",
            ]
        return [*lines, "That is false."]

    def _given(self, question: Question, said: list[Split], name: Atom | None = None) -> list[str]:
        reason = question.reason or RESTATED
        x = question.simplified if reason is RESTATED else question.x
        fact = self.notation.condition(x, question.signs)
        if (
            name
            and question.signs == ZERO
            and (value := of_atom(name) - x).names.isdisjoint([name])
        ):
            fact = f"{self.notation.formula(of_atom(name))} = {self.notation.formula(value)}"
        if reason.text == SUPPOSED:
            return [f"Suppose that {fact}."]
        shown = reason.needs[: reason.text.count("{}")]
        text = f"{fact} ({reason.text.format(*map(self.notation.formula, shown))})"
        if reason.proof and reason.proof not in self.shown:
            self.shown.append(reason.proof)
            return [f"{text}:", *_indented(self._proof(reason.proof, said))]
        return [f"{text}."]

    def _why(self, split: Split) -> str:
        found = [terms for terms in split.contradictions if _adds_facts(terms, split.f)]
        identities = dict.fromkeys(self._identity(terms, split.f) for terms in found)
        return f"because {' and '.join(identities)}" if found else "by the signs of its terms"

    def _identity(self, terms: Sequence[Formula], about: Poly) -> str:
        """The terms add up to zero. Put one of them on the left."""
        own = [x for x in terms if x.powers == ((about, 1),)]
        plain = [x for x in terms if [k for _, k in x.powers] == [1]]
        subject = max(own or plain or terms, key=lambda x: sum(len(f) for f, _ in x.powers))
        side = Formula(orientation(Formula(1, subject.powers).expanded))
        others = [x * side * Formula(-subject.c) ** -1 for x in terms if x is not subject]
        others.sort(key=lambda x: (not x.powers, x.c < 0))
        left = self.notation.formula(Formula(1, subject.powers) * side)
        return f"{left} = {joined([*map(self._term, others)])}"

    def _term(self, x: Formula) -> str:
        """A fact stays in its brackets."""
        if x.c in (1, -1) and [(len(f) > 1, k) for f, k in x.powers] == [(True, 1)]:
            side = orientation(f := x.powers[0][0])
            return "-" * (x.c * side < 0) + f"({self.notation.poly(scaled(f, side))})"
        return self.notation.formula(x)


def _adds_facts(terms: Sequence[Formula], about: Poly) -> bool:
    return any((len(f) > 1 and f != about) or len(x.powers) > 1 for x in terms for f, _ in x.powers)
