import os
import shutil
import sys
from pathlib import Path

import pytest

import proofs.conftest  # noqa: F401  (the same seeded Hypothesis profiles)
from refclf.cli import main


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which are not part of this repository."""
    if not os.environ.get("REFCLF_SHARED"):
        pytest.skip("set REFCLF_SHARED to the folder that holds data/ and awkward/")
    return Path(os.environ["REFCLF_SHARED"]).resolve()


@pytest.fixture
def program():
    """Find an optional program. CI sets REFCLF_EVERYTHING, so that there it cannot be skipped."""

    def find(name):
        if not shutil.which(name):
            (pytest.fail if os.environ.get("REFCLF_EVERYTHING") else pytest.skip)(
                f"{name} is not installed"
            )
        return shutil.which(name)

    return find


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a command in an empty folder, and return its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more):
        monkeypatch.setattr(sys, "argv", ["refclf", *command.split(), *map(str, more)])
        with pytest.raises(SystemExit) as done:
            main()
        return (done.value.code, *capsys.readouterr())

    return run
