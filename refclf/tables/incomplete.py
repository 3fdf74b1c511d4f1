"""Rows that a model cannot use: counting them, and deciding whether they may be left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ..errors import InputError, counted, listing
from ..text import argument

MAX_SHARE = 0.05  # of the rows, that may be left out unless the user asks for more


class IncompleteRows:
    """A count of such rows, by cause."""

    def __init__(self) -> None:
        self.count, self.first_line, self.causes = 0, 0, Counter[str]()

    def add(self, line: int, causes: list[str]) -> None:
        self.count, self.first_line = self.count + 1, self.first_line or line
        self.causes.update(causes)

    def __str__(self) -> str:
        causes = listing(f"{cause} ({count:,})" for cause, count in self.causes.most_common())
        return f"{counted(self.count, 'row')}, the first on line {self.first_line}: {causes}"

    def notices(self, outcome: str) -> list[str]:
        return [f"{outcome} {self}"] if self.count else []

    def refuse_unless_few(
        self, labels: Sequence[str], kept_labels: Collection[str], missing: Collection[str]
    ) -> None:
        """Allow `MAX_SHARE` of the rows, or a single row, to be left out, but never a whole class.

        `labels` are the target's cells in every row, and `missing` the cells that mean missing.
        """
        present = set(labels).difference(missing)
        if lost := sorted(present.difference(kept_labels)):
            problem = f"every row of the class {lost[0]!r} is incomplete"
            if len(present) > max(20, len(labels) / 2):
                problem += (
                    f", and there are so many classes that the {argument('target', ...)} may be "
                    "wrong"
                )
        elif self.count > max(1, MAX_SHARE * len(labels)):
            problem = f"over {MAX_SHARE:.0%} of the {len(labels):,} rows are incomplete"
        else:
            refuse_lookalikes("the target", labels, missing)
            return
        advice = (
            f"give {argument('drop_incomplete', True)} to leave those rows out, "
            f"{argument('keep_missing', True)} to fill missing features, or "
            f"{argument('drop', ...)} to leave out a column"
        )
        if markers := sorted(set(labels).intersection(missing) - {""}):
            advice = (
                f"if {markers[0]!r} is a class, fit with {argument('na', '')}; otherwise {advice}"
            )
        raise InputError(f"{problem} ({self}); {advice}")


def refuse_lookalikes(name: str, cells: Sequence[str], missing: Collection[str]) -> None:
    """Refuse a marker of missing values that looks like the other values.

    In a column of EU, SA and NA, the last may well be North America.
    """

    def form(text: str) -> str:
        return re.sub("[A-Z]", "A", re.sub(r"[a-z]", "a", re.sub(r"\W", ".", text)))

    forms = [form(cell) for cell in set(cells).difference(missing)]
    for marker in sorted(set(cells).intersection(missing) - {""}):
        if 2 * forms.count(form(marker)) > len(forms):
            raise InputError(
                f"{marker!r} in {name} may be a value or may mean missing; fit with "
                f"{argument('na', '')} if it is a value, or give "
                f"{argument('drop_incomplete', True)} to leave its rows out"
            )
