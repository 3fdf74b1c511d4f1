"""What a user's own type checker sees."""

import re
import subprocess
import sys

import pytest

from .samples import ROOT

RIGHT = """
from fractions import Fraction
from refclf import Hyperplane, LogisticRegression, Pipeline, SoftMarginSVM
from refclf import cross_entropy, expit, grid_search, hinge, load
from refclf.kernels import RBF
from refclf.metrics import accuracy
X, y = [[0], [1]], [0, 1]
model = SoftMarginSVM(kernel=RBF(0.5)).fit(X, y)
length: float = model.coef_[0] + LogisticRegression().coef_[0] + accuracy([1], [1])
half: Fraction = hinge(Fraction(1, 2))
loss: float = cross_entropy(Fraction(1, 2), 1) + expit(half) + Hyperplane([half], 1).value([2])
load("model.json").predict_proba([{"age": 3}, {"age": 4.5}])
indices: list[int] = grid_search(model, {"C": [1]}, X, y).best_estimator.support_
Pipeline(model, "standard").fit([[1, "a"], [2, "b"]], y).converged_
"""
WRONG = """\
from refclf import Nonsense
model.coef_[0].upper()
SoftMarginSVM(solver="smoo")
SoftMarginSVM(C="big")
load("model.json").predcit(X)
grid_search(model, {"C": [1]}, X, y).best_estimator.predcit(X)
Pipeline(model).predcit(X)
Hyperplane(["a", "b"])
model.predict([1.0, 2.0])
"""


def mypy(*arguments):
    pytest.importorskip("mypy", reason="install the extra 'lint'")
    command = [sys.executable, "-m", "mypy", "--strict", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout


def test_mistakes_are_caught_and_nothing_else(tmp_path):
    (tmp_path / "program.py").write_text(RIGHT + WRONG)
    report = mypy("--cache-dir", tmp_path, tmp_path / "program.py")
    first = RIGHT.count("\n") + 1
    wrong = {("program", str(first + n)) for n in range(WRONG.count("\n"))}
    assert set(re.findall(r"(\w+)\.py:(\d+): error", report)) == wrong
