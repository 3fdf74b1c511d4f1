"""Solvers in plain loops, as students write them. A keyword adds a mistake, or makes one slow."""

import math
import random
from functools import partial

from refclf import HardMarginSVM, Hyperplane, LogisticRegression, Perceptron, SoftMarginSVM

LAM = 0.25
C = 1 / (2 * LAM)


def dot(u, v):
    total = 0
    for j in range(len(u)):
        total += u[j] * v[j]
    return total


def perceptron(X, y, epochs=300, is_strict=False, b_step=1, w_sign=1, b_sign=1):
    w, b = [0.0] * len(X[0]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y):
            margin = label * (dot(w, x) + b)
            if margin < 0 or (margin == 0 and not is_strict):
                for j in range(len(w)):
                    w[j] += label * x[j]
                b += b_step * label
    return Hyperplane([w_sign * w_j for w_j in w], w_sign * b_sign * b)


def subgradient(X, y, steps=2000, lam=LAM, rate=None, mean=False, on_b=0, b_step=1, edge=1, sign=1):
    w, b = [0.0] * len(X[0]), 0.0
    for t in range(1, steps + 1):
        slope, slope_b = [2 * lam * w_j for w_j in w], on_b * 2 * lam * b
        for x, label in zip(X, y):
            if label * (dot(w, x) + b) < edge:
                share = label / len(y) if mean else label
                for j in range(len(w)):
                    slope[j] -= share * x[j]
                slope_b -= share
        eta = rate or 1 / (lam * (t + 1))
        w = [w_j - eta * g for w_j, g in zip(w, slope)]
        b -= b_step * eta * slope_b
    return w, sign * b


def stochastic(X, y, epochs=400, shares_the_penalty=True):
    draw, w, b = random.Random(0), [0.0] * len(X[0]), 0.0
    lam = LAM / len(y) if shares_the_penalty else LAM
    for epoch in range(epochs):
        eta = 1 / (5 + epoch)
        for n in draw.sample(range(len(y)), len(y)):
            pull = y[n] if y[n] * (dot(w, X[n]) + b) < 1 else 0
            w = [w_j - eta * (2 * lam * w_j - pull * x_j) for w_j, x_j in zip(w, X[n])]
            b += eta * pull
    return w, b


def gradient_descent(X, y, steps=600, rate=0.05, lam=LAM, mean=False, on_b=0, b_step=1, flip=False):
    w, b = [0.0] * len(X[0]), 0.0
    for _ in range(steps):
        slope, slope_b = [2 * lam * w_j for w_j in w], on_b * 2 * lam * b
        for x, label in zip(X, y):
            error = 1 / (1 + math.exp(-dot(w, x) - b)) - (1 - label if flip else label)
            error /= len(y) if mean else 1
            for j in range(len(w)):
                slope[j] += error * x[j]
            slope_b += error
        w = [w_j - rate * g for w_j, g in zip(w, slope)]
        b -= b_step * rate * slope_b
    return w, b


def rbf(x, z):
    return math.exp(-0.5 * sum((a - b) ** 2 for a, b in zip(x, z)))


def smo(X, y, k=dot, C=C, rounds=60, is_guarded=True, b_sign=1, is_signed=False, b_of_all=False):
    N = len(y)
    K, alpha = [[k(x, z) for z in X] for x in X], [0.0] * N

    def residual(n):
        return y[n] - sum(alpha[m] * y[m] * K[m][n] for m in range(N))

    for _ in range(rounds):
        for i in range(N):
            for j in range(N):
                if (rise := residual(i) - residual(j)) > 1e-9:
                    t = min(
                        C - alpha[i] if y[i] > 0 else alpha[i],
                        alpha[j] if y[j] > 0 else C - alpha[j],
                    )
                    eta = K[i][i] + K[j][j] - 2 * K[i][j]
                    if eta > 0 or not is_guarded:
                        t = min(t, rise / eta)
                    alpha[i] += y[i] * t
                    alpha[j] -= y[j] * t
    can_rise = [n for n in range(N) if abs(alpha[n] - (C if y[n] > 0 else 0)) > 1e-9]
    can_fall = [n for n in range(N) if abs(alpha[n] - (0 if y[n] > 0 else C)) > 1e-9]
    b = (max(map(residual, can_rise)) + min(map(residual, can_fall))) / 2
    if b_of_all:
        b = sum(map(residual, range(N))) / N
    return [a * y_n for a, y_n in zip(alpha, y)] if is_signed else alpha, b_sign * b


def coordinates(X, y, rounds=300):
    alpha = [0.0] * len(y)
    for _ in range(rounds):
        for n, x in enumerate(X):
            score = sum(a * label * dot(z, x) for a, label, z in zip(alpha, y, X))
            best = alpha[n] + (1 - y[n] * score) / dot(x, x) if any(x) else C
            alpha[n] = min(max(best, 0), C)
    return alpha


SVM, LOGISTIC = SoftMarginSVM(lam=LAM), LogisticRegression(lam=LAM)
RIGHT = {
    "perceptron": (perceptron, Perceptron()),
    "subgradient": (subgradient, SVM),
    "stochastic": (stochastic, SVM),
    "gradient descent": (gradient_descent, LOGISTIC),
    "unpenalised": (partial(gradient_descent, lam=0), LogisticRegression()),
    "smo": (smo, SVM),
    "kernel smo": (partial(smo, k=rbf), SoftMarginSVM(C=C, kernel="rbf", gamma=0.5)),
    "hard smo": (partial(smo, C=1e6), HardMarginSVM()),
    "coordinates": (coordinates, SoftMarginSVM(C=C, fit_intercept=False)),
}
SLOW = {
    "few subgradient steps": (partial(subgradient, steps=150), SVM),
    "small subgradient steps": (partial(subgradient, steps=300, rate=0.002), SVM),
    "few gradient steps": (partial(gradient_descent, steps=30), LOGISTIC),
    "two rounds of smo": (partial(smo, rounds=2), SVM),
}
# With each, words that name its mistake. None if it solves no other problem.
WRONG = {
    "perceptron, no b": (partial(perceptron, b_step=0), Perceptron(), "no intercept"),
    "perceptron, minus b": (partial(perceptron, b_sign=-1), Perceptron(), "wrong sign"),
    "perceptron, turned round": (partial(perceptron, w_sign=-1), Perceptron(), "exchanged"),
    "perceptron, never starts": (partial(perceptron, is_strict=True), Perceptron(), None),
    "svm, penalised b": (partial(subgradient, on_b=1), SVM, "penalised"),
    "svm, no b": (partial(subgradient, b_step=0), SVM, "no intercept"),
    "svm, minus b": (partial(subgradient, sign=-1), SVM, "wrong sign"),
    "svm, mean": (partial(subgradient, mean=True), SVM, "mean"),
    "svm, half lam": (partial(subgradient, lam=LAM / 2), SVM, "factor of two"),
    "svm, C for lam": (partial(subgradient, lam=C), SVM, "C is used in place of lam"),
    "svm, margin of 0": (partial(subgradient, edge=1e-9), SVM, None),
    "svm, penalty a row": (partial(stochastic, shares_the_penalty=False), SVM, "for each row"),
    "logistic, penalised b": (partial(gradient_descent, on_b=1), LOGISTIC, "penalised"),
    "logistic, no b": (partial(gradient_descent, b_step=0), LOGISTIC, "no intercept"),
    "logistic, mean": (partial(gradient_descent, mean=True, rate=0.3), LOGISTIC, "mean"),
    "logistic, half lam": (partial(gradient_descent, lam=LAM / 2), LOGISTIC, "factor of two"),
    "logistic, labels": (partial(gradient_descent, flip=True), LOGISTIC, "exchanged"),
    "smo, lam for C": (partial(smo, C=LAM), SVM, "lam in place of C"),
    "smo, minus b": (partial(smo, b_sign=-1), SVM, "wrong sign"),
    "smo, signed": (partial(smo, is_signed=True), SVM, "alpha times y"),
    "smo, b from all rows": (partial(smo, b_of_all=True), SVM, None),
    "smo, eta of 0": (partial(smo, is_guarded=False), SVM, None),
    "dual, no balance": (coordinates, SVM, "no intercept"),
}
