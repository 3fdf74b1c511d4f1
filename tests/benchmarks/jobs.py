"""The workloads, the peer's side of each, and the printing."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import refclf

from . import awkward

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("REFCLF_SHARED", "/nonexistent")) / "data"

PEER_SCRIPT = """
import sys, numpy
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC
if sys.argv[1].endswith(".csv"):
    table = numpy.loadtxt(sys.argv[1], delimiter=",")
    X, y = table[:, :-1], table[:, -1]
else:
    X, y = load_svmlight_file(sys.argv[1])
    X = X.toarray()
print(SVC().fit(X, y).score(X, y))
"""
# A small parent, so that the peak memory that the child inherits is below its own.
MEASURE = """
import os, sys, time
start, pid = time.perf_counter(), os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1000, status, file=sys.stderr)
"""


def workload(name):
    """Standardised, unless its name starts with "raw"."""
    from sklearn import datasets
    from sklearn.preprocessing import scale

    if "cancer" in name:
        X, y = datasets.load_breast_cancer(return_X_y=True)
    elif "digits" in name:
        X, y = datasets.load_digits(return_X_y=True)
        y = y if "ten" in name else y % 2
    else:
        n, p = map(int, name.split("x"))
        X, y = datasets.make_classification(
            n, p, flip_y=0.05, random_state=0, n_redundant=min(2, p - 2)
        )
    return (X if name.startswith("raw") else scale(X)), y


def true_gap(svc, X, y):
    """The relative duality gap of what LIBSVM returned."""
    a, f = svc.dual_coef_[0], svc.decision_function(X)
    squared_norm = a @ (f[svc.support_] - svc.intercept_[0])
    primal = squared_norm / 2 + svc.C * (1 - (2 * y - 1) * f).clip(0).sum()
    return (primal - abs(a).sum() + squared_norm / 2) / primal


def seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def report(name, ours, peer=None, **more):
    cells = {"ours": f"{ours['seconds']:.3g} s"}
    if peer:
        cells.update(peer=f"{peer:.3g} s", ratio=f"{ours['seconds'] / peer:.3g}")
    rest = {**ours, **more}.items()
    cells.update({k: f"{v:.3g}" if isinstance(v, float) else v for k, v in rest if k != "seconds"})
    print(f"{name:<34}", "  ".join(f"{key} {value}" for key, value in cells.items()), flush=True)
    return peer and ours["seconds"] / peer


class Bench:
    def __init__(self, python, repeats):
        self.python, self.repeats = python, repeats

    def ask(self, **request):
        text = json.dumps(request, default=lambda array: array.tolist())
        command = [self.python, "-m", "tests.benchmarks.worker"]
        return json.loads(subprocess.check_output(command, input=text, text=True, cwd=ROOT))

    def race(self, peer, **request):
        """The best of each, taking turns. Quick jobs run three times a turn, to warm up."""
        answers, times = [], []
        for _ in range(self.repeats):
            times.append(seconds(peer))
            times += [seconds(peer) for _ in range(2 * (times[-1] < 1))]
            answers.append(self.ask(repeats=3, **request))
            if times[-1] + answers[-1]["seconds"] > 20:
                break
        return min(answers, key=lambda answer: answer["seconds"]), min(times)

    def svm(self, name, kernel, C):
        from sklearn.svm import SVC

        X, y = workload(name)
        peer = SVC(kernel=kernel, C=C).fit(X, y)
        gap = float(true_gap(peer, X, y))
        params = {"kernel": kernel, "C": C, "tol": min(gap, 1e-7) if kernel == "linear" else gap}
        ours, theirs = self.race(lambda: peer.fit(X, y), action="fit", X=X, y=y, params=params)
        return report(
            f"{kernel}, {name}, C={C:g}",
            ours,
            theirs,
            peer_gap=gap,
            peer_steps=int(peer.n_iter_[0]),
        )

    def rbf(self):
        ratios = [
            self.svm(name, "rbf", C) for name in ("cancer", "digits", "5000x20") for C in (1, 10)
        ]
        print(f"rbf: geometric mean {geometric_mean(ratios):.1f}, worst {max(ratios):.1f}")

    def linear(self):
        from sklearn.svm import LinearSVC

        for name, C in [
            ("cancer", 1),
            ("raw cancer", 1),
            ("raw cancer", 1000),
            ("cancer", 1e10),
            ("5000x20", 1),
        ]:
            self.svm(name, "linear", C)
        X, y = workload("5000x20")  # without an intercept LIBLINEAR solves our problem
        peer = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**6, random_state=0)
        ours, theirs = self.race(
            lambda: peer.fit(X, y), action="fit", X=X, y=y, params={"fit_intercept": False}
        )
        report("LIBLINEAR, 5000x20, no intercept", ours, theirs)

    def logistic(self):
        from sklearn.linear_model import LogisticRegression

        for name in ("cancer", "10000x20"):
            (X, y), peer = workload(name), LogisticRegression(solver="newton-cholesky")
            request = {
                "action": "fit",
                "X": X,
                "y": y,
                "kind": "LogisticRegression",
                "params": {"C": 1},
            }
            report(f"logistic, {name}", *self.race(lambda: peer.fit(X, y), **request))  # noqa: B023

    def predict(self):
        from sklearn.svm import SVC

        X, y = workload("cancer")
        peer = SVC().fit(X, y)
        ours, theirs = self.race(
            lambda: [peer.predict(x[None]) for x in X],
            action="predict",
            X=X,
            y=y,
            params={"kernel": "rbf"},
        )
        report("one-row prediction, cancer, rbf", ours, theirs / len(X))

    def grid(self):
        from sklearn.model_selection import GridSearchCV
        from sklearn.svm import SVC

        for name, gammas in [("200x2", [0.5, 1, 2, 3, 4]), ("200x20", [0.01, 0.03, 0.1, 0.3, 1])]:
            (X, y), grid = workload(name), {"C": [0.1, 1, 10, 100, 1000], "gamma": gammas}
            peer = GridSearchCV(SVC(), grid, cv=10)
            gap = float(true_gap(peer.fit(X, y).best_estimator_, X, y))
            request = {"X": X, "y": y, "params": {"kernel": "rbf", "tol": gap}, "grid": grid}
            times = self.race(lambda: peer.fit(X, y), action="grid", **request)  # noqa: B023
            report(f"5x5 grid, 10 folds, {name}", *times, tol=gap)

    def process(self):
        import numpy

        with tempfile.TemporaryDirectory() as folder:
            files = [DATA / "heart_scale"] if DATA.exists() else []
            for name in ("raw digits", "raw digits, ten classes"):
                files.append(Path(folder) / f"{name}.csv")
                numpy.savetxt(files[-1], numpy.column_stack(workload(name)), "%d", ",")
            for file in files:
                commands = (
                    [self.python, "-m", "refclf", "fit", file, "--kernel", "rbf"],
                    [sys.executable, "-c", PEER_SCRIPT, file],
                )
                runs = [
                    [whole_process(command) for command in commands] for _ in range(self.repeats)
                ]
                (ours, our_peak), (theirs, their_peak) = map(min, zip(*runs))
                report(
                    f"process, {file.stem}",
                    {"seconds": ours, "MB": our_peak},
                    theirs,
                    peer_MB=their_peak,
                )

    def exact(self):
        jobs = [
            ("cancer", "HardMarginSVM", *workload("raw cancer")),
            ("5000x20", "SoftMarginSVM", *workload("5000x20")),
        ]
        files = {
            "sonar.csv": "HardMarginSVM",
            "banknote_authentication.csv": "HardMarginSVM",
            "Endometrial.dat": "LogisticRegression",
            "ionosphere.csv": "LogisticRegression",
        }
        for name, kind in files.items() if DATA.exists() else []:
            data = refclf.read_table(DATA / name)
            jobs.append((name, kind, data.X, data.y))
        for name, kind, X, y in jobs:
            report(name, self.ask(action="prove", kind=kind, X=X, y=y, repeats=self.repeats))
        X, y = workload("100x2")
        report("path, 100x2", self.ask(action="path", X=X, y=y))

    def sparse(self):
        from scipy.sparse import block_diag
        from sklearn.datasets import dump_svmlight_file, load_svmlight_file
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import SVC, LinearSVC

        if not DATA.exists():
            return print("sparse: set REFCLF_SHARED")
        X, y = load_svmlight_file(DATA / "sms_spam.svm")
        X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
        for name, kind, peer in [
            ("SVC", "SoftMarginSVM", SVC(kernel="linear")),
            ("LIBLINEAR", "SoftMarginSVM", LinearSVC(loss="hinge", max_iter=10**6)),
            ("lbfgs", "LogisticRegression", LogisticRegression()),
        ]:
            request = {
                "action": "fit",
                "kind": kind,
                "file": str(DATA / "sms_spam.svm"),
                "params": {"C": 1},
            }
            report(f"sms_spam, against {name}", *self.race(partial(peer.fit, X, y), **request))
        with tempfile.TemporaryDirectory() as folder:  # ten copies, each with words of its own
            dump_svmlight_file(
                block_diag([X] * 10), list(y) * 10, file := f"{folder}/ten", zero_based=False
            )
            for kind in ("SoftMarginSVM", "LogisticRegression"):
                fit = partial(self.ask, action="fit", kind=kind, params={"C": 1})
                turns = [
                    (fit(file=file), fit(file=str(DATA / "sms_spam.svm")))
                    for _ in range(self.repeats)
                ]
                ten, one = (min(runs, key=lambda run: run["seconds"]) for runs in zip(*turns))
                report(f"{kind}, ten times that", ten, times=ten["seconds"] / one["seconds"])

    def stall(self):
        """LIBSVM's standard grid. A slow point is one where the peer takes 0.1 s or more."""
        from sklearn.preprocessing import scale
        from sklearn.svm import SVC

        for name in ("SAheart.data", "heart_scale") if DATA.exists() else []:
            data = refclf.read_table(DATA / name)
            X = scale([[v == "Present" if isinstance(v, str) else v for v in x] for x in data.X])
            y = data.y
            grid = [
                {"C": 2.0**c, "gamma": 2.0**g} for c in range(-5, 16, 2) for g in range(-15, 4, 2)
            ]
            ours = self.ask(action="points", X=X, y=y, grid=grid)
            theirs = [seconds(partial(SVC(**point).fit, X, y)) for point in grid]
            slow = [a / b for a, b in zip(ours["times"], theirs) if b >= 0.1]
            more = {"verified": f"{ours['verified']} of {len(grid)}", "slowest": max(ours["times"])}
            report(
                f"grid, {name}",
                {"seconds": sum(ours["times"])},
                sum(theirs),
                **more,
                slow_points=len(slow),
                worst=max(slow, default=0.0),
            )

    def awkward(self):
        """Each at its usual size and at ten times that, beside a fit that is nearly the same."""
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.svm import SVC

        if not DATA.exists():
            return print("awkward: set REFCLF_SHARED")
        peers = {
            "SoftMarginSVM": SVC(kernel="linear"),
            "HardMarginSVM": SVC(kernel="linear", C=1e6),
            "LinearDiscriminant": LinearDiscriminantAnalysis(),
        }
        for name, (data, kind, _) in awkward.jobs(DATA / "sms_spam.svm").items():
            for times in 1, 10:
                ours = self.ask(file=str(DATA / "sms_spam.svm"), job=[name, times])
                theirs = None
                if kind in peers and (kind, times) != ("SoftMarginSVM", 10):  # that takes too long
                    X, y = data(times)
                    if isinstance(X[0], dict):
                        X = DictVectorizer().fit_transform(X)
                        X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
                    theirs = seconds(partial(peers[kind].fit, X, y))
                report(f"{name}, times {times}", ours, theirs)

    def memory(self):
        """What a fit takes, beside what it asks the system for."""
        jobs = [
            ("SoftMarginSVM", {"C": 0.01}),
            ("LogisticRegression", {"C": 1}),
            ("NaiveBayes", {}),
        ]
        jobs += [("Perceptron", {"max_epochs": 2}), ("LinearDiscriminant", {})]
        for name in ("40000x4", "6000x50"):
            X, y = workload(name)
            for kind, params in jobs:
                report(
                    f"{kind}, {name}", self.ask(action="memory", kind=kind, params=params, X=X, y=y)
                )

    def scale(self):
        from sklearn.datasets import make_classification

        for kind in ("SoftMarginSVM", "LogisticRegression"):
            for name in ("10000x20", "100000x20"):
                X, y = workload(name)
                report(
                    f"{kind}, {name}", self.ask(action="fit", kind=kind, X=X, y=y, params={"C": 1})
                )
        X, y = make_classification(60, 2500, n_informative=20, n_classes=4, random_state=0)
        report("linear, 60x2500, four classes", self.ask(action="fit", X=X, y=y))
        X, y = workload("20000x20")
        report("rbf, 20000x20", self.ask(action="fit", X=X, y=y, params={"kernel": "rbf"}))
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "model.json"
            file = Path(folder) / "rows.csv"
            refclf = [self.python, "-m", "refclf"]
            whole_process([*refclf, "fit", "iris", "--model", "logistic", "-C", "1", "-o", model])
            for n in (100_000, 1_000_000):
                file.write_text(
                    "".join(f"5.{i % 997},3.{i % 101},{i % 7}.4,1.2\n" for i in range(n))
                )
                elapsed, peak = whole_process([*refclf, "predict", model, file])
                report(f"predict, {n:,} rows", {"seconds": elapsed, "MB": peak})


def whole_process(command):
    """Wall-clock seconds and peak megabytes."""
    wrapped = [sys.executable, "-S", "-c", MEASURE, *command]
    done = subprocess.run(
        wrapped, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=ROOT, check=True
    )
    elapsed, peak, status = map(float, done.stderr.splitlines()[-1].split())
    assert status == 0, done.stderr
    return elapsed, peak
