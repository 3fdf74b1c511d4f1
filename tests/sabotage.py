"""Show that the proofs notice bugs: `python -m tests.sabotage claims|planted`.

`claims` breaks each function that cites a claim, in two ways, and runs that claim's theorem alone.
`planted` puts in bugs that need much data, a tie or awkward floats, and runs proofs/.
Each works in a copy of the project, prints what survives, and then exits with 1.
"""

import argparse
import sys
from pathlib import Path

from proofs.claims import citations

from .mutation import in_a_copy, run, write

# Decorators, for the function that cites the claim.
BREAKS = """
def _always_zero(function):
    return lambda *arguments, **keywords: _changed(function(*arguments, **keywords), lambda v: 0)

def _one_too_high(function):
    return lambda *arguments, **keywords: _changed(function(*arguments, **keywords), _plus_1)

def _plus_1(v):
    return v + 1

def _changed(v, change):
    if hasattr(v, 'keys'):
        return dict(zip(v, _changed(list(v.values()), change)))
    if hasattr(v, 'append'):
        return [_changed(item, change) for item in v]
    if hasattr(v, "coef"):
        return v.__class__(_changed(v.coef, change), v.intercept)
    return not v if v is True or v is False else change(v)
"""

PLANTED = [
    ("losses", "for q_k in q if q_k)", "for q_k in q[:2] if q_k)"),
    ("losses", "in zip(q, p) if q_k)", "in list(zip(q, p))[:4] if q_k)"),
    ("losses", "-1 if margin < 1 else 0", "-1 if margin <= 1 else 0"),
    ("links", "total = sum(powers)", "total = sum(powers[:4])"),
    ("links", "for f in others))", "for f in set(others)))"),
    ("decision", "guesses = sorted(posterior.keys())", "guesses = sorted(posterior.keys())[:4]"),
    ("decision", "guesses = sorted(posterior.keys())", "guesses = list(posterior)"),
    ("generative", "sum(joint.values())", "sum(list(joint.values())[:4])"),
    ("generative", "count / sum(counts)", "count / sum(counts[:4])"),
    ("linalg", "hypot(*v)", "hypot(*v[:7])"),
    ("linalg", "for row in rows[j:]]", "for row in rows[j : j + 3]]"),
    ("hyperplane", "all(m > 0 for m in self._margins(X, y))", "min(self._margins(X, y)[:20]) > 0"),
    ("kernels", "d = dist(x, z)", "d = dist(x[:3], z[:3])"),
    ("logistic", "for j in range(p):", "for j in range(min(p, 3)):"),
    ("logistic", "    while True:", "    for _ in range(100):"),
    ("perceptron", "    while True:", "    for _ in range(100):"),
    ("hard_margin", "range(1, p + 2)", "range(1, min(p + 2, 4))"),
    ("hard_margin", "range(1, p + 2)", "range(1, min(p + 2, 9))"),
    ("soft_margin", "dot(plane.coef, plane.coef)", "dot(plane.coef[:3], plane.coef[:3])"),
    ("soft_margin", "lam * (t + 1))", "lam * (min(t, 1000) + 1))"),
    (
        "dual",
        "while r[i] - r[j] > max(tol, 2 * rounding_of_scores(alpha, K)):",
        "for _ in range(2000):\n        if r[i] - r[j] <= tol: break",
    ),
    ("dual", "max(can_rise, key", "max(can_rise[::-1], key"),
    ("hard_margin", "plane.slacks(exact, y)", "plane.slacks(X, y)"),
    ("decision", "sorted(posterior.keys())", "sorted(posterior.keys(), key=str)"),
    ("generative", "sorted(set(y))", "sorted(set(y), key=str)"),
    ("linalg", "sizes.index(max(sizes))", "[size > 0 for size in sizes].index(True)"),
    ("linalg", "hypot(*v)", "dot(v, v) ** 0.5"),
    ("kernels", "dist(x, z)", "abs(dot(x, x) - 2 * dot(x, z) + dot(z, z)) ** 0.5"),
    ("hyperplane", "min(self._margins(X, y))", "min(self._margins(X, y)[:256])"),
    ("perceptron", "enumerate(zip(X, y))", "enumerate(zip(X[:200], y))"),
    ("soft_margin", "combination(slopes, X)", "combination(slopes[:128], X)"),
    (
        "dual",
        "range(len(y)) if _room(alpha[n], -y",
        "range(min(len(y), 200)) if _room(alpha[n], -y",
    ),
]


def survives(path, changed, tests):
    source = path.read_text()
    assert changed != source, path
    write(path, changed)
    passed, _ = run(tests, Nothing(), most_seconds=600)
    write(path, source)
    return passed


class Nothing:
    """A pytest plugin that does nothing."""


def claims(cited):
    for slug, (path, function) in cited:
        name = f"test_{slug.replace('-', '_')}"
        (file,) = (p for p in Path("proofs").glob("test_*.py") if f"def {name}(" in p.read_text())
        for decorator in ("_always_zero", "_one_too_high"):
            lines = path.read_text().splitlines()
            lines.insert(function.lineno - 1, f"{' ' * function.col_offset}@{decorator}")
            changed = "\n".join(lines).replace(
                "import annotations\n", f"import annotations\n{BREAKS}"
            )
            yield (
                f"{slug}: {function.name}, {decorator}",
                survives(path, changed, [f"{file}::{name}"]),
            )


def planted():
    tests = sorted(map(str, Path("proofs").glob("test_[0-9]*.py")), reverse=True)
    assert run(tests, Nothing())[0], "the proofs fail with no bug planted"
    for module, old, new in PLANTED:
        path = Path(f"refclf/textbook/{module}.py")
        yield f"{module}: {new}", survives(path, path.read_text().replace(old, new, 1), tests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["claims", "planted"])
    trials = claims(list(citations())) if parser.parse_args().target == "claims" else planted()
    results = []
    with in_a_copy():
        for name, survived in trials:
            results.append(survived)
            if survived:
                print("survived", name, flush=True)
    print(f"caught {results.count(False)} of {len(results)}")
    sys.exit(any(results))
