"""Show that the proofs and tests can fail: `python -m tests.mutation textbook|solvers|checker`.

cosmic-ray (the extra "mutation") makes the mutants. Each runs in a copy of the project, against
the tests that call the changed function. A mutant that makes a test hang counts as killed.
"""

import argparse
import ast
import difflib
import os
import pickle
import random
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

import hypothesis  # noqa: F401  (so that no forked run has to load it)
import pytest

ROOT = Path(__file__).parents[1]
SOFTWARE = [
    "tests/estimators/test_worked_examples.py",
    "tests/solvers",
    "proofs/test_6_algorithms.py",
    "proofs/test_7_estimators.py",
    "tests/estimators/test_estimators.py",
    "tests/estimators/test_sparse.py",
    "tests/estimators/test_degenerate.py",
    "tests/checker",
]
CHECKER = [
    "tests/checker",
    "tests/test_verification.py",
    "tests/grading",
    "tests/estimators/test_worked_examples.py",
    "proofs/test_7_estimators.py",
    "tests/estimators/test_degenerate.py",
]
# The files to mutate, and the tests to run. The other tests could only add to the kills.
TARGETS = {
    "textbook": (["textbook/*.py"], ["proofs"]),
    "solvers": (["solvers/**/*.py"], SOFTWARE),
    "checker": (["checker/*.py"], CHECKER),
}


def mutants(patterns):
    """(path, operator, occurrence) for each mutant that cosmic-ray can make."""
    from cosmic_ray import plugins
    from cosmic_ray.ast import ast_nodes, get_ast

    kinds = [plugins.get_operator(name) for name in sorted(plugins.operator_names())]
    operators = [kind() for kind in kinds if not kind.arguments()]
    for path in sorted(path for pattern in patterns for path in Path("refclf").glob(pattern)):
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


def function_at(source, line):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.lineno <= line <= node.end_lineno:
            return node.name
    return None


class Grid:
    """A pytest plugin that notes how long each test takes, and which functions it calls."""

    def __init__(self):
        self.seconds, self.calls = Counter(), defaultdict(set)

    def pytest_runtest_logstart(self, nodeid):
        codes = self.calls[nodeid]
        # A profile function, since the prover puts its own trace function in place.
        sys.setprofile(
            lambda frame, *_: codes.add((frame.f_code.co_filename, frame.f_code.co_name))
        )

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration


class Trial:
    """A pytest plugin that runs chosen tests in their order, and notes the last that it began."""

    def __init__(self, seconds):
        self.seconds, self.last = seconds, None

    def pytest_collection_modifyitems(self, items):
        named = {item.nodeid: item for item in items}
        items[:] = [named[test] for test in self.seconds]

    def pytest_runtest_logstart(self, nodeid):
        self.last = nodeid
        signal.alarm(3 + round(3 * self.seconds[nodeid]))


def run(tests, plugin, most_seconds=0):
    """Whether the tests pass, in a process of their own; and the plugin as they left it."""
    with tempfile.TemporaryFile() as result:
        if not (child := os.fork()):
            resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
            signal.alarm(most_seconds)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            status = pytest.main(["-x", "--tb=no", "--assert=plain", *tests], [plugin])
            pickle.dump(plugin, result)
            result.flush()
            os._exit(status)
        status = os.waitpid(child, 0)[1]
        result.seek(0)
        return status == 0, plugin if os.WIFSIGNALED(status) else pickle.load(result)


def main(target, sample, seed, only):
    from cosmic_ray.mutating import mutate_code

    patterns, tests = TARGETS[target]
    everything = list(enumerate(mutants(patterns)))
    random.Random(seed).shuffle(everything)
    passed, survey = run(tests, Grid())
    assert passed, "the tests must pass before any mutation"
    tried, killed, kills = 0, 0, Counter()
    for index, (path, operator, occurrence) in everything:
        if tried == sample or (only and index not in only):
            continue
        source = path.read_text()
        mutant = mutate_code(source, operator, occurrence)
        if behaviour(mutant) == behaviour(source):
            continue
        change = [*difflib.unified_diff(source.splitlines(), mutant.splitlines(), n=0)][2:]
        line = -int(change[0].split()[1].split(",")[0])
        place = str(path.resolve()), function_at(source, line)
        chosen = [test for test, calls in survey.calls.items() if not place[1] or place in calls]
        chosen.sort(key=lambda test: (-kills[place, test], survey.seconds[test]))
        files = sorted({test.split("::")[0] for test in chosen})
        trial = Trial({test: survey.seconds[test] for test in chosen})
        write(path, mutant)
        survived, trial = run(files, trial, 20) if chosen else (True, trial)
        write(path, source)
        kills[place, trial.last] += not survived
        tried, killed = tried + 1, killed + (not survived)
        if survived:
            lines = (" ".join(words.split()) for words in change[1:])
            print(f"{index} {path}:{line}", *lines, sep="\n    ", flush=True)
    print(f"{target}: killed {killed} of {tried}, from {len(everything)} possible mutants")


def write(path, source):
    path.write_text(source)
    for stale in path.parent.glob(f"__pycache__/{path.stem}.*"):
        stale.unlink()


@contextmanager
def in_a_copy():
    """Work in a copy of the project, and load its code."""
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", REFCLF_PROFILE="mutation")
    sys.dont_write_bytecode = False
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        os.chdir(folder)
        sys.path[:] = [folder, *(entry for entry in sys.path if Path(entry).resolve() != ROOT)]
        for name in [name for name in sys.modules if name.split(".")[0] in ("tests", "proofs")]:
            del sys.modules[name]
        yield


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--sample", type=int, help="try only so many, chosen at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", help="try only those with these numbers")
    with in_a_copy():
        main(**vars(parser.parse_args()))
