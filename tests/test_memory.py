"""Under a cap on memory, a job is done or is refused beforehand. It never runs out."""

import subprocess
import sys

import pytest

from .samples import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore the cap")

PROGRAM = """
import io, random, resource, refclf as r
draw = random.Random(0).random
y = [0, 1] * {half}
X = [[draw() + c for _ in range(20)] for c in y]
fitted = r.LogisticRegression(C=1).fit(X[:20], y[:20])
text = b"0.25,0.5,0.75,0.125,a\\n0.75,0.25,0.5,0.375,b\\n" * 10 * {half}
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 70_000_000,) * 2)
try:
    {job}
    print("done")
except r.TooLargeError as error:
    print(error)
"""
JOBS = [
    "r.SoftMarginSVM().fit(X, y)",
    "r.SoftMarginSVM(kernel='rbf').fit(X, y)",
    "r.LogisticRegression(C=1).fit(X, y)",
    "r.LinearDiscriminant().fit(X, y)",
    "r.Pipeline(r.NaiveBayes(), 'standard').fit(X, y)",
    "r.verify(fitted, X, y)",
    "r.read_table(io.BytesIO(text))",
]


@pytest.mark.parametrize(("half", "outcome"), [(100, "done"), (20_000, "this needs some")])
@pytest.mark.parametrize("job", JOBS)
def test_with_70_megabytes_to_spare(job, half, outcome):
    command = [sys.executable, "-c", PROGRAM.format(job=job, half=half)]
    assert subprocess.check_output(command, cwd=ROOT, text=True).startswith(outcome)
