"""Check a claim that a likelihood has no maximum. Labels y are 0 .. K-1."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..textbook.hyperplane import Hyperplane
from .arithmetic import IntegerMatrix, Numbers, Rows, integers, require
from .columns import free_columns
from .likelihood import class_scores


def check_separation(
    planes: Sequence[Hyperplane],
    ties: Numbers | None,
    X: Rows,
    y: Sequence[int],
    has_intercept: bool,
    omitted: Collection[int] = (),
) -> None:
    """Check that moving along the planes lowers some row's loss and raises none.

    Without `ties` it must lower every row's. With them, they must show that no planes can:
    they weight the rows and wrong classes so that the margins of any planes sum to zero,
    `omitted` columns aside.
    """
    scores, _ = class_scores(planes, IntegerMatrix(X), y, has_intercept)
    K = len(scores[0])
    wrong = [(n, k) for n, y_n in enumerate(y) for k in range(K) if k != y_n]
    margins = [scores[n][y[n]] - scores[n][k] for n, k in wrong]
    require(min(margins) >= 0, "the direction puts a row on the wrong side")
    require(max(margins) > 0, "the direction changes no probability")
    if ties is None:
        require(min(margins) > 0, "the separation is not complete: a row lies on the boundary")
        return
    require(
        len(ties) == len(wrong) and min(ties) >= 0 and any(ties),
        "the ties are no weights for these rows",
    )
    used = [(n, k, u) for (n, k), u in zip(wrong, integers(ties)[0]) if u]
    for column in free_columns(X, range(len(X[0])), omitted, has_intercept):
        for c in range(K):
            total = sum(u * column[n] * ((c == y[n]) - (c == k)) for n, k, u in used)
            require(total == 0, "nothing shows that the separation is only quasi-complete")
