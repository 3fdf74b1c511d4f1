"""The classes and columns that a model was fitted on, and new rows put into those columns."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot
from typing import Any, Optional

from ..errors import DataWarning, InputError, counted, listing
from ..models.sparse import SparseRow
from .rows import Dialect, Rows, as_numbers, as_rows


@dataclass(frozen=True)
class Layout:
    classes: list[Any]
    counts: Optional[list[int]]  # the rows in each class; unknown for an imported model
    width: int
    columns: Optional[list[str]] = None
    target: Optional[str] = None
    file_columns: Optional[list[str]] = None
    open_ended: bool = False  # a LIBSVM model file does not say how many features there are
    whole: Optional[int] = None  # the number of training rows, if some are of none of the classes
    dialect: Optional[Dialect] = None
    is_mapped: bool = False  # it was fitted on mappings, in which an absent name is zero

    @property
    def names(self) -> list[str]:
        return self.columns or [f"x{j}" for j in range(self.width)]

    @property
    def n_rows(self) -> int:
        return self.whole or sum(self.counts or [])

    @property
    def is_indexed(self) -> bool:
        """Whether the names are LIBSVM's indices. Only its files have columns and no target."""
        from_file = self.open_ended or (self.file_columns is not None and self.target is None)
        return from_file and self.columns is not None and all(map(str.isdecimal, self.columns))

    @property
    def indices(self) -> Sequence[int]:
        """The index of each column in a LIBSVM file."""
        return [*map(int, self.names)] if self.is_indexed else range(1, self.width + 1)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def arrange(self, X: Any) -> Rows:
        """X in the columns of the training data: by name where both have names."""
        rows = as_rows(X)
        given = rows.origin.columns
        if rows.origin.is_mapped:
            return self._from_mappings(rows)
        if self.open_ended:
            return self._from_any_width(rows)
        if given and self.columns and given != self.columns:
            if rows.is_sparse and self.is_indexed:
                return self._from_mappings(rows)
            rows = self._by_name(rows, given, with_others=False)
        return self._of_right_width(rows)

    def _from_mappings(self, rows: Rows) -> Rows:
        if self.columns is None:
            raise InputError(
                "the rows are mappings, and the model's columns have no names; give lists"
            )
        records = map(rows.as_mapping, range(len(rows)))
        places = self._places
        origin = replace(rows.origin, columns=self.columns, is_mapped=False)
        if self.is_mapped or self.is_indexed:
            known = ({places[k]: v for k, v in x.items() if k in places} for x in records)
            return Rows((SparseRow.of(cells, self.width) for cells in known), origin)
        arranged = Rows([], origin)
        for n, record in enumerate(records):
            if absent := [repr(name) for name in self.columns if name not in record]:
                raise InputError(
                    f"{origin.name_rows([n])} lacks {listing(absent)}, which the model needs"
                )
            arranged.append(tuple([record[name] for name in self.columns]))
        return arranged

    def _by_name(self, rows: Rows, given: list[str], with_others: bool) -> Rows:
        wanted = self.names
        place = {name: j for j, name in reversed([*enumerate(given)])}
        if absent := [repr(name) for name in wanted if name not in place]:
            raise InputError(f"X lacks the columns {listing(absent)}, which the model needs")
        if len(self._places) < len(wanted):
            raise InputError("some columns share a name; give them in the order of training")
        places = [place[name] for name in wanted]
        if with_others:
            places += sorted(set(range(len(given))).difference(places))
        picked = (tuple([x[j] for j in places]) for x in map(tuple, rows))
        return Rows(picked, replace(rows.origin, columns=wanted))

    def _from_any_width(self, rows: Rows) -> Rows:
        """A feature that no support vector has is set aside: only an RBF distance feels it."""
        given = rows.origin.columns
        is_numbered = given is not None and all(map(str.isdecimal, given))
        if given and is_numbered and given != self.columns:
            rows = self._by_name(rows, given, with_others=True)
        if rows and len(rows[0]) > self.width:
            if not is_numbered and self.indices[0] == 1:
                message = (
                    f"X has more columns than the {self.width} that the LIBSVM model shows, "
                    "and its first is taken for index 1; if the training file counted from 0, "
                    "leave that column out"
                )
                warnings.warn(DataWarning(message), stacklevel=5)
            surplus = [hypot(*x[self.width :]) for x in as_numbers(Rows(rows))]
            origin = replace(rows.origin, surplus=surplus)
            rows = Rows((tuple(x[: self.width]) for x in rows), origin)
        return self._of_right_width(rows)

    def _of_right_width(self, rows: Rows) -> Rows:
        if rows and len(rows[0]) != self.width:
            raise InputError(
                f"X has {counted(len(rows[0]), 'column')}; give the {self.width} that the model "
                "was fitted on"
            )
        return rows
