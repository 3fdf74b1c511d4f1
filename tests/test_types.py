"""What a user's own type checker sees."""

import os
import re
import subprocess
import sys

import pytest

from .samples import ROOT

PROGRAM = """
from refclf import Nonsense, SoftMarginSVM, LogisticRegression, load
from refclf.kernels import RBF
from refclf.metrics import accuracy

model = SoftMarginSVM(kernel=RBF(0.5)).fit([[0], [1]], [0, 1])
length: float = model.coef_[0] + LogisticRegression().coef_[0] + accuracy([1], [1])
model.coef_[0].upper()
SoftMarginSVM(solver="smoo")
"""


def test_mistakes_are_caught_and_nothing_else(tmp_path):
    pytest.importorskip("mypy", reason="install the extra 'lint'")
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--cache-dir", os.devnull, tmp_path / "program.py"]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r"(\w+)\.py:(\d+): error", report) == [("program", line) for line in "289"]
