"""From a score for each pair of classes to a score or a probability for each class.

Classes are numbered from 0, and a pair's score is positive for its second class.
"""

from __future__ import annotations

from ..textbook.linalg import Real, Vector
from ..textbook.links import expit


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """(0, 1), (0, 2), ..., (1, 2), ..."""
    return [(i, j) for i in range(n_classes) for j in range(i + 1, n_classes)]


def tally(scores: Vector, n_classes: int) -> list[Real]:
    """Each class's votes, plus its summed scores squeezed into (-1/3, 1/3) to break ties."""
    votes = [0] * n_classes
    sums: list[Real] = [0] * n_classes
    for (i, j), f in zip(pairs(n_classes), scores):
        votes[j if f > 0 else i] += 1
        sums[i] -= f
        sums[j] += f
    return [vote + total / (3 * (abs(total) + 1)) for vote, total in zip(votes, sums)]


def elect(scores: Vector, order: list[int]) -> int:
    """LIBSVM's rule: a zero votes for the later class in `order`; a tie goes to the earlier."""
    votes = [0] * len(order)
    for (i, j), f in zip(pairs(len(order)), scores):
        votes[j if f > 0 else i if f < 0 else max(i, j, key=order.index)] += 1
    return max(order, key=lambda k: votes[k])


def clipped(p: float) -> float:
    """A pair's probability, within LIBSVM's limits."""
    return min(max(p, 1e-7), 1 - 1e-7)


def couple(logits: Vector, order: list[int], tolerance: float) -> list[float]:
    """The p whose ratios p_i / (p_i + p_j) come nearest to each pair's probability r_ij.

    This is the second method of Wu, Lin and Weng (2004): minimise p' Q p, the sum over pairs
    of (r_ji p_i - r_ij p_j)^2, with sum(p) = 1, one class at a time. At the minimum every
    entry of Q p equals p' Q p.
    """
    K = len(order)
    Q, p = [[0.0] * K for _ in order], [1 / K] * K
    for (i, j), logit in zip(pairs(K), logits):
        r_ji = clipped(expit(logit))  # it keeps Q[k][k] above zero
        Q[i][i] += r_ji * r_ji
        Q[j][j] += (1 - r_ji) * (1 - r_ji)
        Q[i][j] = Q[j][i] = -r_ji * (1 - r_ji)
    for _ in range(max(100, K)):
        Qp = [sum(q * p_j for q, p_j in zip(row, p)) for row in Q]
        pQp = sum(p_k * Qp_k for p_k, Qp_k in zip(p, Qp))
        if max(abs(Qp_k - pQp) for Qp_k in Qp) < tolerance:
            break
        for k in order:
            change = (sum(p_j * Qp_j for p_j, Qp_j in zip(p, Qp)) - Qp[k]) / Q[k][k]
            p[k] += change
            p = [p_j / (1 + change) for p_j in p]
            Qp = [(Qp_j + change * q) / (1 + change) for Qp_j, q in zip(Qp, Q[k])]
    return p
