"""Rows that a model cannot use: counting them, and deciding whether they may be left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ..errors import InputError, counted, listing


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
        """Allow one row in twenty, or a single row, to be left out, but never a whole class.

        `labels` are the target's cells in every row, and `missing` the cells that mean missing.
        """
        present = set(labels).difference(missing)
        markers = sorted(set(labels).intersection(missing) - {""})
        if lost := sorted(present.difference(kept_labels)):
            problem = f"every row of the class {lost[0]!r} is incomplete"
        elif self.count > max(1, len(labels) / 20):
            problem = f"over one in twenty of the {len(labels):,} rows are incomplete"
        elif lookalikes := [marker for marker in markers if _looks_like(marker, present)]:
            problem = f"the label {lookalikes[0]!r} may be a class or a missing value"
        else:
            return
        advice = (
            "fit with --impute to fill missing features, leave a column out of the fit with "
            "--drop, or leave the rows out with --drop-incomplete"
        )
        if markers:
            advice += (
                f"; if {markers[0]!r} is a class, fit with --na and the cells that do mean "
                "missing, or with --na '' for none"
            )
        raise InputError(f"{problem} ({self}); {advice}")


def _looks_like(marker: str, labels: Collection[str]) -> bool:
    """Whether a marker has the form of most labels, as NA has among EU and SA."""

    def form(text: str) -> str:
        return re.sub("[A-Z]", "A", re.sub(r"[a-z]", "a", re.sub(r"\W", ".", text)))

    return 2 * sum(form(label) == form(marker) for label in labels) > len(labels)
