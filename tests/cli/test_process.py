"""The command as a process: pipes, signals, and the files that it writes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ..samples import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="pipes, signals and owners as on Unix")


@pytest.fixture
def shell(tmp_path):
    def run(line):
        script = f'set -o pipefail; refclf() {{ "{sys.executable}" -S -m refclf "$@"; }}; {line}'
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        assert "Exception ignored" not in done.stderr
        return done.returncode

    (tmp_path / "d.csv").write_text("x,y\n0,a\n1,a\n8,b\n9,b\n")
    return run


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("refclf tune penguins --model lda -o m.json 2>&1 | true && test -s m.json", 0),
        ("refclf fit d.csv -o m.json && refclf verify m.json d.csv -C 1e-6 | true", 1),
        ("refclf fit xor --model hard-margin 2>&1 | true", 1),
        ("refclf fit d.csv -o m.json >&- 2>&- && test -s m.json", 0),
        ("refclf fit d.csv -o m.json && refclf predict m.json d.csv >&-", 2),
        ("refclf fit - <&-", 2),
        ("refclf --help | true", 0),
        ("refclf fit d.csv > /dev/full", 2),
        ("! refclf fit - -o d.csv < d.csv && grep -q x,y d.csv", 0),
        ("ln d.csv e.csv && refclf fit d.csv -o e.csv", 2),
        ("refclf fit d.csv -o m.json > m.json", 2),
        (
            "echo kept > log && refclf fit d.csv -o /dev/stdout >> log && grep -q kept log && "
            "grep -q format log",
            0,
        ),
        ("echo kept > m && chmod 444 m && ! refclf fit d.csv -o m && grep -q kept m", 0),
        ("! refclf fit d.csv -o new/ && test ! -e new", 0),
    ],
)
def test_pipes_and_outputs_give_the_right_status(shell, line, status):
    assert shell(line) == status


def test_an_unwritable_folder_is_found_before_the_work(cli):
    status, out, err = cli("tune nowhere.csv -o /proc/m.json")
    assert (status, out) == (2, "")
    assert "cannot write" in err


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid(), reason="only root can give a file away"
)
def test_a_replaced_file_keeps_its_owner(cli):
    Path("m.json").touch(0o640)
    os.chown("m.json", 1234, 1234)
    assert cli("fit xor -o m.json")[0] == 0
    status = os.stat("m.json")
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 1234, 0o640)


@pytest.mark.skipif(
    not Path("/proc/self/task").exists(), reason="it finds the workers through /proc"
)
@pytest.mark.parametrize("started", [1, 2])
def test_sigterm_ends_the_workers(started):
    grid = ",".join(str(c) for c in range(1, 200))
    command = [sys.executable, "-m", "refclf", "tune", "breast-cancer", "-C", grid, "--jobs", "2"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(children.read_text().split()) < started:  # no pause, to catch them starting
            assert process.poll() is None
        process.terminate()
        process.communicate()  # this returns only when every worker has let go of the pipes
    assert process.returncode == 143
