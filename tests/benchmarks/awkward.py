"""Data whose shape could stall a solver. Each takes the multiple of its usual size."""

import random


def messages(path, count, times, has_length=False):
    """Word counts, as dicts. Each further copy has words of its own."""
    from refclf import read_table

    data, draw = read_table(path), random.Random(0)
    X = [
        {j + copy * len(x): v for j, v in zip(x.indices, x.values)}
        for copy in range(times)
        for x in data.X[:count]
    ]
    for x in X if has_length else ():
        x[len(data.X[0]) * times] = 5 * sum(x.values()) + draw.randint(0, 20)
    return X, list(data.y[:count]) * times


def wide(rows, columns, times):
    draw = random.Random(0)
    X = [[draw.gauss(n % 2, 1) for _ in range(columns * times)] for n in range(rows)]
    return X, [n % 2 for n in range(rows)]


def noise(rows, columns, times):
    X, _ = wide(2 * rows, columns, times)
    return X[::2], [n % 2 for n in range(rows)]


def one_class_apart(times):
    draw, y = random.Random(0), [n % 3 for n in range(3000 * times)]
    return [[draw.gauss(12 * (c == 2 and j == 0), 1) for j in range(60)] for c in y], y


def rare_levels(times):
    """Whole numbers and ten rare indicators, three of which occur in one class only."""
    draw = random.Random(0)
    X = [
        [draw.randint(0, 9) for _ in range(75)] + [int(n % 960 == j) for j in range(10)]
        for n in range(4800 * times)
    ]
    return X, [int(x[0] + draw.gauss(0, 3) > 5 and not any(x[75:78])) for x in X]


def jobs(sms):
    """By name: the data, the estimator, and the data and arguments of a fit to compare with."""
    penalised = "LogisticRegression", {"C": 1}
    return {
        "SMS words and length": (
            lambda times: messages(sms, None, times, has_length=True),
            "SoftMarginSVM",
            (lambda times: messages(sms, None, times), "SoftMarginSVM", {}),
        ),
        "hard margin, 1,500 SMS": (
            hard := lambda times: messages(sms, 1500, times),
            "HardMarginSVM",
            (hard, "SoftMarginSVM", {"C": 1e6}),
        ),
        "separated, 200x2000": (
            unrelated := lambda times: noise(200, 2000, times),
            "LogisticRegression",
            (unrelated, *penalised),
        ),
        "one class apart, 3000x60": (
            one_class_apart,
            "LogisticRegression",
            (one_class_apart, *penalised),
        ),
        "rare levels, 4800x85": (rare_levels, "LogisticRegression", (rare_levels, *penalised)),
        "LDA, 100x500": (lambda times: wide(100, 500, times), "LinearDiscriminant", None),
    }
