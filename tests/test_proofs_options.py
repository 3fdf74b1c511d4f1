"""The options of `pytest proofs`."""

import re
import subprocess
import sys

from .samples import ROOT

OWN_CODE = """
import math

def expit(f):
    return (1 + math.tanh(f / 2)) / 2

def hinge(m):
    return max(0, -m)

def zero_one_loss(guess, y):
    try:
        return int(guess != y)
    finally:
        pass
"""


def run(*options):
    command = [sys.executable, "-m", "pytest", "proofs", "-q", "-p", "no:cacheprovider", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, encoding="utf-8")
    return done.stdout + done.stderr


def test_explain_prints_the_proof():
    assert "Proved for any size" in run("-k", "slack_positive", "--explain")


def test_the_ledger_of_a_readers_code_keeps_false_apart_from_not_proved(tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN_CODE)
    chosen = "expit_range or slack_positive or zo_indicator or ce_nll"
    text = run("--implementation", str(file), "-k", chosen)
    ledger = dict(re.findall(r"^4\.2\.\d +(\S+) +holds +(.*)", text, re.M))
    assert ledger["expit-range"].startswith("proved for all reals; its example test fails")
    assert ledger["slack-positive"].startswith("FALSE")
    assert ledger["zo-indicator-sum"] == "could not be proved"
    assert "ce-nll" not in ledger


def test_a_file_with_none_of_the_textbooks_functions_is_refused(tmp_path):
    (file := tmp_path / "mine.py").write_text("def sigmoid(z): return z")
    assert "has no function with a name from" in run("--implementation", str(file))
