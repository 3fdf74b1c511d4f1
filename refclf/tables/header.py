"""The top of a delimited file: which lines come before the table, and whether it has a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from operator import contains
from typing import NamedTuple

from ..errors import InputError, listing
from ..inputs.values import MISSING
from ..text import argument
from .cells import is_number, is_word

Cells = list[str]


def is_comment(cells: Cells) -> bool:
    """Whether a row starts as a comment does. A spreadsheet's #N/A or #DIV/0! is not a comment."""
    has_mark = cells[0].startswith(("#", "%", "~", "//", "; ", ";; ", ";;; ", "! ", "-- ", "* "))
    is_lone_tilde = cells[0] == "~" and any(cells[1:])  # Orange's missing value
    return has_mark and not re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", cells[0]) and not is_lone_tilde


def trimmed(cells: Cells) -> Cells:
    """Without empty cells at the end."""
    return cells[: max((j + 1 for j, cell in enumerate(cells) if cell), default=0)]


def commonest(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def is_title(cells: Cells, below: list[Cells], width: int) -> bool:
    """Whether a leading row is text that stands alone, or that does not line up with a header."""
    filled = [cell for cell in cells if cell]
    if 2 * sum(map(is_number, filled)) > len(filled):
        return False
    if len(filled) == len(cells) == len(below[0]):
        return False
    if len(filled) == 1 < width and cells[0]:
        return True
    if len(trimmed(cells)) < width <= len(cells) and all(map(is_word, below[0][:width])):
        return True
    return _has_header(below, width) and (len(filled) < width - 1 or len(trimmed(cells)) != width)


def commented_header(cells: Cells, below: list[Cells], width: int) -> Cells | None:
    """The names in a comment that stands just above the data, as NumPy writes a header."""
    if is_comment(below[0]) or _has_header(below, width):
        return None
    names = trimmed([cells[0].lstrip("# ") or cells[0], *cells[1:]])
    names = names[1:] if len(names) == width + 1 and cells[0] == "#" else names
    lines_up = 1 < width <= len(names) <= len(below[0])
    return names if lines_up and all(map(is_word, names[1:])) else None


def _has_header(rows: list[Cells], width: int) -> bool:
    """Whether a full row of words comes before rows with numbers."""
    full = (row for row in rows if len(trimmed(row)) >= max(width, 2) and not is_comment(row))
    has_words = any(all(map(is_word, filter(None, row))) for row in full)
    return has_words and any(map(is_number, rows[-1]))


def has_unheaded_row_names(first: Cells, body: list[Cells], may_split_numbers: bool) -> bool:
    """R's rule: under a header that is one cell short, each row starts with its name."""
    if not _is_one_longer(body, first):
        return False
    names = [row[0] for row in body]
    if len(set(names)) < len(names):  # UCI's files put the class there
        return all(map(is_word, names)) and all(is_number(row[1]) for row in body)
    # A whole number could as well be the start of a number with a decimal comma.
    could_be_split = may_split_numbers and all(name.lstrip("-").isdecimal() for name in names)
    return not could_be_split or names == [str(n + 1) for n in range(max(len(names), 2))]


def is_second_header(body: list[Cells]) -> bool:
    """Whether the first row under a header has a word over each of several columns of numbers."""
    if len(body) < 3:
        return False
    tops = [top for top, *below in zip(*body[:20]) if all(map(is_number, below))]
    return len(tops) > 1 and all(is_word(top) and top not in MISSING for top in tops)


def _is_one_longer(body: list[Cells], first: Cells) -> bool:
    """Whether every row has one cell more than the first, and not merely a delimiter at its end."""
    return all(len(row) == len(first) + 1 for row in body) and any(row[-1] for row in body)


def is_header(
    line: int, first: Cells, body: list[Cells], known: Collection[str], usual: bool | None = None
) -> bool:
    """Whether the first row names the columns, by the tests that docs/command-line.md lists.

    `known` are names that the caller expects, and `usual` is whether the training file had any.
    """
    top = _Top.of(first, body)
    if _has_known_names(first, known) or top.has_words_over_numbers():
        return True
    if usual is False:
        return False
    if not body:
        return not any(map(is_number, first))
    if not top.numbers:
        return top.has_new_words() and len(known) < 2
    if top.has_column_numbers_over_decimals():
        return True
    if all(map(is_number, top.numbers)) and not top.has_numbers_that_may_be_names(len(body)):
        return False
    raise InputError(
        f"line {line} ({listing(map(repr, first))}) has both numbers and words, so it could be a "
        f"header or data; fix it, or say which with {argument('header', True)} or "
        f"{argument('header', False)}"
    )


def _has_known_names(first: Cells, known: Collection[str]) -> bool:
    has_all = len(known) > 1 and set(known) <= set(first)
    return has_all or any(cell in known and is_word(cell) for cell in first)


class _Top(NamedTuple):
    """The first cell of each column of numbers and of each column of text, and the cells below
    them.
    """

    numbers: Cells
    below_numbers: list[Cells]
    texts: Cells
    below_texts: list[Cells]

    @classmethod
    def of(cls, first: Cells, body: list[Cells]) -> _Top:
        top, shift = cls([], [], [], []), _is_one_longer(body, first)
        for j, cell in enumerate(first, start=shift):
            below = [row[j] for row in body if j < len(row) and row[j] not in MISSING]
            if below and cell not in MISSING:
                is_numeric = 2 * sum(map(is_number, below[:20])) > len(below[:20])
                (top.numbers if is_numeric else top.texts).append(cell)
                (top.below_numbers if is_numeric else top.below_texts).append(below)
        return top

    def has_words_over_numbers(self) -> bool:
        return bool(self.numbers) and not any(map(is_number, self.numbers))

    def has_new_words(self) -> bool:
        return bool(self.texts) and not any(map(contains, self.below_texts, self.texts))

    def has_column_numbers_over_decimals(self) -> bool:
        """Whether the first row numbers the columns, as it does when pandas writes an array."""
        return self._counts_up() and all("." in cell for cell in chain(*self.below_numbers[:2]))

    def has_numbers_that_may_be_names(self, n_rows: int) -> bool:
        """Whether the first row may name the columns with years, or with their own numbers."""
        are_levels = all(5 * len(set(below)) <= len(below) for below in self.below_texts)
        may_be_years = self.has_new_words() and are_levels and all(map(str.isdigit, self.numbers))
        return may_be_years or (self._counts_up() and len(self.numbers) > 3 and n_rows > 20)

    def _counts_up(self) -> bool:
        counts = ([str(j + start) for j in range(len(self.numbers))] for start in (0, 1))
        return len(self.numbers) > 1 and self.numbers in counts
