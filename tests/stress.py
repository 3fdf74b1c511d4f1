"""Hostile problems, and whole jobs. `python -m tests.stress 0 2000` runs many seeds.

Each problem must end in a fit that `verify` accepts, a warning, or a clear error.
"""

import gzip
import io
import math
import random
import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import refclf
from refclf import HardMarginSVM, LogisticRegression, SoftMarginSVM


def problem(seed, most_rows=1000):
    rng = random.Random(seed)
    n = min(most_rows, rng.choice([2, 3, 5, 8, 20, 20, 60, 60, 150, 1000]))
    p = rng.choice([1, 2, 3, 6])
    draw = rng.choice([lambda: rng.gauss(0, 1), lambda: float(rng.randint(-2, 2))])
    X, noise = [[draw() for _ in range(p)] for _ in range(n)], rng.choice([0, 0, 0.5, 5])
    y = [int(sum(x) + noise * rng.gauss(0, 1) > 0) for x in X]
    if n == 1000:  # one class in a thousand
        y = [0] * n
    y[0], y[1] = 0, 1
    if n > 5 and rng.random() < 0.2:
        y[2] = y[3] = 2
    if rng.random() < 0.3:  # duplicates, perhaps under the other label
        X, y = X + [list(x) for x in X[:3]], y + [rng.choice([label, 0]) for label in y[:3]]
    if rng.random() < 0.3:
        X = [[*x, 7.0] for x in X]
    if rng.random() < 0.2:
        X = [[*x, x[0]] for x in X]
    common = 10.0 ** rng.choice([0, 0, 0, 0, 0, 0, -150, -20, -5, 5, 20, 150])
    for j in range(len(X[0])):
        scale = 10.0 ** rng.choice([-9, -4, 4, 9]) if common == 1 and rng.random() < 0.2 else common
        offset = 1e9 if rng.random() < 0.15 else 0
        for x in X:
            x[j] = x[j] * scale + offset
    return X, y, _estimator(rng)


def _estimator(rng):
    C = 10.0 ** rng.choice([-8, -3, 0, 0, 3, 8, 12])
    intercept = {"fit_intercept": rng.random() < 0.75}
    kernel = {"kernel": rng.choice(["poly", "rbf"]), "degree": 2, "coef0": 1}
    return rng.choice(
        [
            *(
                SoftMarginSVM(C=C, solver=s, **intercept)
                for s in ("auto", "auto", "smo", "interior-point")
            ),
            SoftMarginSVM(C=C, solver="subgradient", max_iter=200, **intercept),
            SoftMarginSVM(C=C, **kernel, **intercept),
            SoftMarginSVM(C=C, probability=True, **kernel, **intercept),
            HardMarginSVM(**intercept),
            HardMarginSVM(**kernel, **intercept),
            LogisticRegression(**intercept),
            LogisticRegression(C=C, **intercept),
            refclf.Perceptron(max_epochs=50, **intercept),
            rng.choice(
                [
                    refclf.NaiveBayes,
                    refclf.LinearDiscriminant,
                    refclf.QuadraticDiscriminant,
                    refclf.KernelDensityClassifier,
                ]
            )(),
        ]
    )


def outcome(X, y, model):
    """How the fit ended. Any other ending is a failed assertion or a bare exception."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model.fit(X, y)
        except (refclf.NotSeparableError, refclf.SeparationError) as error:
            verdict = refclf.verify(error, X, y)
            assert verdict.ok, verdict
            return "proved impossible"
        except refclf.RefclfError:
            return "refused"
    rows = model.predict_proba(X) if hasattr(model, "predict_proba") else []
    assert all(math.isclose(sum(p), 1) for p in rows)
    assert not re.search(r"\bnan\b", f"{model.decision_function(X)} {model.summary()}")
    if not hasattr(model, "converged_"):
        return "fitted"
    warned = any(w.category is refclf.ConvergenceWarning for w in caught)
    verdict = refclf.verify(model, X, y)
    assert model.converged_ == verdict.ok == (not warned), (model.converged_, verdict)
    return "warned" if warned else "verified"


def table(seed):
    """A small table as rows of cells, with numbers in two columns and text in a third."""
    rng, rows = random.Random(seed), []
    for n in range(rng.choice([24, 40])):
        k = n % (2 + seed % 2)
        numbers = [round(rng.gauss(k, 1.5), 3), round(rng.gauss(2000 - 300 * k, 900), 1)]
        rows.append([*numbers, rng.choice(["east", "north", "west"]), ["maybe", "no", "yes"][k]])
    return rows


def normalize_text(rows, names, rng):
    """The table as some program might write it."""
    delimiter, mark = rng.choice(
        [(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", "."), ("|", ".")]
    )
    quote, has_row_names = rng.choice(["", '"']), rng.random() < 0.3
    lines = [[f"{quote}{name}{quote}" for name in names]]
    for n, row in enumerate(rows, start=1):
        cells = [
            str(v).replace(".", mark) if isinstance(v, float) else f"{quote}{v or 'NA'}{quote}"
            for v in row
        ]
        lines.append([f"r{n}", *cells] if has_row_names else cells)
    text = rng.choice(["", "# a comment\n", "Grid\n\n"]) + "".join(
        delimiter.join(line) + "\n" for line in lines
    )
    data = text.replace("\n", rng.choice(["\n", "\r\n"])).encode(
        rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    )
    return gzip.compress(data) if rng.random() < 0.2 else data


def job(seed, folder):
    """Read, fit, save, load, predict and verify must agree with a fit in memory, row for row."""
    rng, rows, names = random.Random(seed), table(seed), ["size", "cost", "side", "kind"]
    for _ in range(rng.choice([0, 3])):
        rng.choice(rows[9:])[rng.randrange(3)] = None
    estimator, any_baseline = rng.choice(
        [
            (SoftMarginSVM(tol=1e-9), False),
            (SoftMarginSVM(kernel="rbf", tol=1e-9), False),
            (LogisticRegression(C=1), False),
            (refclf.LinearDiscriminant(), True),
            (refclf.NaiveBayes(), True),
        ]
    )
    impute = rng.random() < 0.5
    model = refclf.Pipeline(estimator, rng.choice(["standard", "minmax"]), impute=impute)
    used = [row for row in rows if impute or None not in row]
    X, y = [row[:3] for row in used], [row[3] for row in used]
    scores = model.fit(X, y).decision_function(X)
    guesses = iter(model.predict(X))
    expected = [next(guesses) if row in used else "" for row in rows]

    content = normalize_text(rows, names, rng)
    data = refclf.read_table(io.BytesIO(content), keep_missing=impute, drop_incomplete=True)
    refclf.save(model.fit(data.X, data.y), path := folder / "model.json")
    loaded = refclf.load(path)
    assert loaded.decision_function(X) == scores
    order = rng.sample(range(4), 4)
    reordered = normalize_text(
        [[row[j] for j in order] for row in rows], [names[j] for j in order], rng
    )
    for file in (content, reordered):
        refclf.predict_table(loaded, io.BytesIO(file), out := io.StringIO())
        assert [line.strip('"') for line in out.getvalue().splitlines()[1:]] == expected
        again = refclf.read_table_for(loaded, io.BytesIO(file), drop_incomplete=True)
        assert refclf.verify(loaded, again.X, again.y).ok == hasattr(loaded, "gap_")

    # Scaled columns have no units or order. A penalty does feel which level comes first.
    renamed = {
        "east": "zenith" if any_baseline else "dawn",
        "north": "up",
        "west": "vesper",
        None: None,
    }
    changed = [
        [renamed[side], cost and cost / 7 - 40, size and size * 1e6] for size, cost, side in X
    ]
    assert model.fit(changed, y).predict(changed) == [guess for guess in expected if guess]


if __name__ == "__main__":
    endings, slowest = Counter(), (0.0, 0)
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        start = time.perf_counter()
        try:
            endings[outcome(*problem(seed))] += 1
            with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
                warnings.simplefilter("ignore", refclf.DataWarning)
                job(seed, Path(folder))
        except Exception as error:
            endings["FAILED"] += 1
            print(seed, problem(seed)[2], repr(error), flush=True)
        slowest = max(slowest, (time.perf_counter() - start, seed))
    print(dict(endings), "slowest: {:.1f} s, seed {}".format(*slowest))
    sys.exit(bool(endings["FAILED"]))
