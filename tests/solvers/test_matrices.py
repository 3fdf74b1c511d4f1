"""Gram matrices of long vectors are formed a block at a time."""

import pytest

from refclf.solvers.matrices import weighted_gram


@pytest.mark.parametrize("length", [10_000, 10_001, 25_000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_every_entry_counts_once(length, is_weighted):
    vectors = [[1.0 + n % period for n in range(length)] for period in (3, 7)]
    weights = [1.0 + n % 11 * is_weighted for n in range(length)]
    G = weighted_gram(vectors, weights if is_weighted else None)
    for row, u in zip(G, vectors):
        exact = [sum(w * a * b for w, a, b in zip(weights, u, v)) for v in vectors]
        assert row == pytest.approx(exact, rel=1e-12)
