"""Show that the proofs and tests can fail: `python -m tests.mutation formulas|solvers|checker`.

cosmic-ray (the extra "mutation") makes the mutants. This runs them in a copy of the project,
and prints each survivor. A mutant that makes the tests hang counts as killed.
"""

import argparse
import ast
import difflib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from .samples import ROOT

FORMULAS = [
    f"proofs/test_{name}.py"
    for name in ("2_cross_entropy", "5_formulas", "1_decision", "4_maximal_margin", "3_svm")
]
SOFTWARE = [
    "tests/test_worked.py",
    "tests/test_solvers.py",
    "proofs/test_6_algorithms.py",
    "tests/test_estimators.py",
    "tests/test_verify.py",
]
# The files to mutate, and the tests to run. The other tests could only add to the kills.
TARGETS = {
    "formulas": (
        [f"{name}.py" for name in ("links", "losses", "decision", "hyperplane", "kernels")],
        FORMULAS,
    ),
    "solvers": (["solvers/*.py"], SOFTWARE),
    "checker": (
        ["check/*.py"],
        ["tests/test_verify.py", "tests/test_worked.py", "tests/test_estimators.py"],
    ),
}


def mutants(patterns):
    """(path, operator, occurrence) for each mutant that cosmic-ray can make."""
    from cosmic_ray import plugins
    from cosmic_ray.ast import ast_nodes, get_ast

    kinds = [plugins.get_operator(name) for name in sorted(plugins.operator_names())]
    operators = [kind() for kind in kinds if not kind.arguments()]
    for path in sorted(path for pattern in patterns for path in (ROOT / "refclf").glob(pattern)):
        nodes = list(ast_nodes(get_ast(path.read_text())))
        for operator in operators:
            count = sum(1 for node in nodes for _ in operator.mutation_positions(node))
            yield from ((path, operator, occurrence) for occurrence in range(count))


def behaviour(source):
    """The code without its annotations, which never run."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
    return ast.dump(tree)


def passes(tests, folder, seconds):
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "REFCLF_PROFILE": "mutation"}
    command = [
        "sh",
        "-c",
        'ulimit -v 4000000; exec "$@"',
        "sh",
        sys.executable,
        "-m",
        "pytest",
        "-xq",
        "--tb=no",
        *tests,
    ]
    environment = {
        key: value
        for key, value in os.environ.items()
        if key not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    } | plugins
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as run:
        try:
            return run.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            return False


def main(target, sample, seed, seconds):
    from cosmic_ray.mutating import mutate_code

    (patterns, tests), tried, killed = TARGETS[target], 0, 0
    everything = list(mutants(patterns))
    random.Random(seed).shuffle(everything)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        originals = {path: path.read_text() for path, _, _ in everything}
        assert passes(tests, folder, seconds), (
            "the tests must pass, and in time, before any mutation"
        )
        for path, operator, occurrence in everything:
            source, copy = originals[path], Path(folder) / path.relative_to(ROOT)
            mutant = mutate_code(source, operator, occurrence)
            if tried == sample or behaviour(mutant) == behaviour(source):
                continue
            for text in (mutant, source):
                copy.write_text(text)
                for stale in copy.parent.glob(f"__pycache__/{copy.stem}.*"):
                    stale.unlink()
                if text is mutant:
                    survived = passes(tests, folder, seconds)
            tried, killed = tried + 1, killed + (not survived)
            if survived:
                change = [*difflib.unified_diff(source.splitlines(), mutant.splitlines(), n=0)][3:]
                print(
                    path.name,
                    *(" ".join(line.split()) for line in change),
                    sep="\n    ",
                    flush=True,
                )
    print(f"{target}: killed {killed} of {tried}, from {len(everything)} possible mutants")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--sample", type=int, help="try only so many, chosen at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=45, help="after which a run has hung")
    main(**vars(parser.parse_args()))
