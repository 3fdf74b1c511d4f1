"""Exports beside m2cgen's, on MicroPython: `python -m tests.benchmarks.boards [PROGRAM]`.

It needs scikit-learn and m2cgen, and by default `micropython-single`, which .ci/ builds. The heap
is the least, in steps of 2 KB, in which a module is compiled and scores a row. The time is the best
of seven runs, with one row a call.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from refclf import LogisticRegression, SoftMarginSVM, datasets, export_python, export_textbook

ROW = [6.1, 2.9, 4.8, 1.7]
TIMING = """
import time
def seconds():
    start = time.ticks_us()
    for _ in range(1000):
        {call}
    return time.ticks_diff(time.ticks_us(), start) / 1000
print(min(seconds() for _ in range(7)))
"""


def least_heap(program, script, folder):
    def runs(size):
        command = [program, "-X", f"heapsize={size}K", "-c", script]
        return not subprocess.run(command, cwd=folder, capture_output=True).returncode

    return next(size for size in range(2, 1000, 2) if runs(size))


def measure(program, source, call):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.py").write_text(source)
        start = f"import model\nrow = {ROW}\n"
        command = [program, "-c", start + TIMING.format(call=call)]
        microseconds = float(subprocess.check_output(command, cwd=folder))
        return len(source), least_heap(program, start + call, folder), microseconds


def main(program="micropython-single"):
    import m2cgen
    from sklearn.linear_model import LogisticRegression as TheirLogisticRegression
    from sklearn.svm import SVC

    iris = datasets.load("iris")
    X, y = iris.X.take(range(50, 150)), iris.y[50:]
    for name, ours, theirs in (
        ("logistic", LogisticRegression(C=1), TheirLogisticRegression()),
        ("RBF SVM", SoftMarginSVM(kernel="rbf"), SVC()),
    ):
        ours.fit(X, y), theirs.fit(X, y)
        if name == "RBF SVM":
            theirs.gamma = theirs._gamma
        for maker, source, call in (
            ("refclf", export_python(ours), "model.predict([row])"),
            ("m2cgen", m2cgen.export_to_python(theirs), "model.score(row)"),
        ):
            size, heap, microseconds = measure(program, source, call)
            print(f"| {name} | {maker} | {size:,} | {heap} | {microseconds:.1f} |")
    heaps(program)


def heaps(program):
    """From source, and then compiled by mpy-cross."""
    draw = Random(0).random
    X, y = [[draw() for _ in range(30)] for _ in range(500)], [-1, 1] * 250
    large = export_python(SoftMarginSVM(kernel="rbf", gamma=0.1).fit(X, y))
    rows = "X = [[(n * 37 % 101 + 11 * j * n) % 53 / 20 for j in range(4)] for n in range({})]"
    training = (
        f"{rows}\nfor step in model.smo_steps(X, [-1, 1] * (len(X) // 2), 1, model.RBF()): pass"
    )
    for name, source, script in (
        ("An export of 500 support vectors of 30 features", large, "model.predict([[0.5] * 30])"),
        ("The textbook, imported", export_textbook(), ""),
        ("The textbook's SMO, RBF, 100 rows of 4 columns", export_textbook(), training.format(100)),
    ):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "model.py")).write_text(source)
            from_source = least_heap(program, f"import model\n{script}", folder)
            subprocess.run(["mpy-cross", file], check=True)
            file.unlink()
            compiled = least_heap(program, f"import model\n{script}", folder)
        print(f"| {name} | {from_source} | {compiled} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
