"""One refclf job, through the public API: a JSON request on standard input, and its answer."""

import json
import platform
import sys
import time
from functools import partial

import refclf
from refclf.estimators.base import model_of

from . import awkward


def peak_megabytes():
    """Linux's own figure. getrusage would report the parent's peak, which survives exec."""
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def timed(function, repeats):
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        try:
            result = function()
        except (refclf.NotSeparableError, refclf.SeparationError) as error:
            result = error
        best = min(best, time.process_time() - start)
        if best > 1:
            break
    return best, result


def run_awkward(file, job):
    name, times = job
    data, kind, alike = awkward.jobs(file)[name]
    X, y = data(times)
    seconds, outcome = timed(lambda: getattr(refclf, kind)().fit(X, y), 3)
    answer = {"seconds": seconds, "MB": peak_megabytes()}
    if alike:
        answer["verified"] = refclf.verify(outcome, X, y).ok
        data, kind, params = alike
        X, y = data(times)
        answer["alike"], _ = timed(lambda: getattr(refclf, kind)(**params).fit(X, y), 3)
    return answer


def run(action, X=None, y=None, kind="SoftMarginSVM", params=None, grid=None, repeats=1, file=None):
    if action == "version":
        return {"version": f"{platform.python_implementation()} {platform.python_version()}"}
    if file:
        data = refclf.read_table(file)
        X, y = data.X, data.y
    if action == "points":
        fits = [
            timed(partial(refclf.SoftMarginSVM(kernel="rbf", **point).fit, X, y), 1)
            for point in grid
        ]
        return {
            "times": [t for t, _ in fits],
            "verified": sum(refclf.verify(m, X, y).ok for _, m in fits),
        }
    model = getattr(refclf, kind)(**params or {})
    if action == "path":
        seconds, path = timed(lambda: refclf.soft_margin_path(X, y), repeats)
        return {"seconds": seconds, "outcome": f"{len(path.breakpoints)} breakpoints"}
    if action == "grid":
        seconds, search = timed(lambda: refclf.grid_search(model, grid, X, y, folds=10), repeats)
        return {"seconds": seconds, "outcome": f"best accuracy {search.best.mean:.3f}"}
    if action == "memory":
        import tracemalloc  # PyPy has none

        tracemalloc.start()
        seconds, _ = timed(lambda: model.fit(X, y), 1)
        peak = tracemalloc.get_traced_memory()[1]
        return {"seconds": seconds, "MB": peak / 1e6, "bytes a cell": peak / len(X) / len(X[0])}
    seconds, fitted = timed(lambda: model.fit(X, y), repeats)
    if action == "predict":
        return {"seconds": timed(lambda: [model.predict([x]) for x in X], repeats)[0] / len(X)}
    answer = {"seconds": seconds, "MB": peak_megabytes(), "gap": float(getattr(fitted, "gap_", 0))}
    if action == "prove":
        answer["check"], verdict = timed(lambda: refclf.verify(fitted, X, y), repeats)
        answer["outcome"] = str(verdict).splitlines()[0]
    elif kind == "SoftMarginSVM":
        answer["steps"] = sum(fit.steps for fit in model_of(model).result)
        answer["kernel"] = sum(fit.kernel_evaluations for fit in model_of(model).result)
    return answer


if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps(run(**request) if "action" in request else run_awkward(**request)))
