"""Time refclf beside scikit-learn, interleaved in one run, with one BLAS thread.

refclf runs in a process of its own, on the standard library alone, so that `--python` can
name any interpreter and the peak memory is that of one job.
"""

import argparse
import os
import platform
import sys

GROUPS = (
    "rbf",
    "linear",
    "logistic",
    "predict",
    "grid",
    "process",
    "exact",
    "sparse",
    "stall",
    "awkward",
    "memory",
    "scale",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", help=f"any of {', '.join(GROUPS)}; default: all but scale"
    )
    parser.add_argument("--python", default=sys.executable, help="the interpreter for refclf")
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of these")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"no such group: {unknown}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peer has its bytecode cached too

    from .jobs import Bench

    bench = Bench(args.python, args.repeats)
    print(f"{bench.ask(action='version')['version']} on {platform.machine()}")
    for group in args.groups or GROUPS[:-1]:
        getattr(bench, group)()
