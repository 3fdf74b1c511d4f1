"""The library works wherever it is put, and on each runtime that the docs name."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from .samples import ROOT

SMOKE = (ROOT / "tests/smoke.py").read_text()


def smoke(python, path, name="refclf"):
    code = f"import sys; sys.path.insert(0, {str(path)!r})\nimport {name}\n{SMOKE}\nrun({name})"
    return subprocess.check_output([python, "-I", "-S", "-B", "-c", code], text=True)


def test_it_runs_on_an_isolated_python():
    assert smoke(sys.executable, ROOT) == "ok\n"


def test_copied_under_another_name(tmp_path):
    shutil.copytree(ROOT / "refclf", tmp_path / "host/vendored")
    (tmp_path / "host/__init__.py").touch()
    assert smoke(sys.executable, tmp_path, "host.vendored") == "ok\n"
    command = [sys.executable, "-S", "-m", "host.vendored", "fit", "xor", "-o", "m.json"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_one_file_built_as_the_docs_say(tmp_path):
    shutil.copytree(ROOT / "refclf", tmp_path / "refclf")
    (command,) = re.findall(
        r"^python3 -c \"(.*zipapp.*)\"$", (ROOT / "docs/embedding.md").read_text(), re.M
    )
    subprocess.run([sys.executable, "-c", command], cwd=tmp_path, check=True)
    shutil.rmtree(tmp_path / "refclf")
    assert smoke(sys.executable, tmp_path / "refclf.pyz") == "ok\n"
    for model, status in (("svm", 0), ("hard-margin", 1)):
        command = [sys.executable, "-I", "-S", "refclf.pyz", "fit", "iris", "--model", model]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == status


def test_a_command_loads_only_its_own_model():
    command = [sys.executable, "-X", "importtime", "-m", "refclf", "fit", "xor"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "refclf.solvers.svm.policy" in loaded
    assert not re.search(r"refclf\.(estimators\.(logistic|generative)|plots|formats)", loaded)


def test_importing_does_nothing_else():
    code = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
events = []
sys.addaudithook(lambda event, args: events.append((event, str(args[:1]))))
import refclf
seen, modules = list(events), list(sys.modules)
import json
print(json.dumps([seen, modules]))
"""
    events, modules = json.loads(
        subprocess.check_output([sys.executable, "-I", "-S", "-B", "-c", code])
    )
    assert not [
        what for event, what in events if event == "open" and not re.search(r"\.pyc?'", what)
    ]
    assert not [
        event
        for event, _ in events
        if re.match(r"socket|subprocess|_thread|os\.(system|fork|exec)", event)
    ]
    assert not [
        name
        for name in modules
        if re.fullmatch(r"refclf\.(cli|plots|tables|formats|interop|datasets)", name)
    ]


def test_it_runs_on_pypy(program):
    assert smoke(program("pypy3"), ROOT) == "ok\n"


def test_it_runs_on_pyodide(program):
    if not os.environ.get("REFCLF_PYODIDE"):
        (pytest.fail if os.environ.get("REFCLF_EVERYTHING") else pytest.skip)(
            "set REFCLF_PYODIDE to the npm package's folder"
        )
    code = (
        "import sys; sys.dont_write_bytecode = True; sys.path.insert(0, '/clone')\nimport "
        f"refclf\n{SMOKE}\nrun(refclf)"
    )
    script = f"""require(process.env.REFCLF_PYODIDE).loadPyodide().then(python => {{
        python.mountNodeFS("/clone", {json.dumps(str(ROOT))});
        python.runPython({json.dumps(code)});
    }})"""
    assert subprocess.check_output([program("node"), "-e", script], text=True) == "ok\n"


def test_from_a_zip_of_compiled_files_after_a_change_of_folder(tmp_path):
    with zipfile.PyZipFile(tmp_path / "refclf.zip", "w") as archive:
        archive.writepy(ROOT / "refclf")
        archive.write(ROOT / "refclf/datasets/xor.csv", "refclf/datasets/xor.csv")
    (tmp_path / "elsewhere").mkdir()
    code = """
import os, sys
sys.path.insert(0, "refclf.zip")
import refclf
os.chdir("elsewhere")
data = refclf.datasets.load("xor")
exec(refclf.export_python(refclf.SoftMarginSVM(kernel="rbf").fit(data.X, data.y)))
assert predict(data.X) == data.y
assert refclf.prove(lambda m: refclf.hinge(m) >= 0)
"""
    subprocess.run([sys.executable, "-I", "-S", "-c", code], cwd=tmp_path, check=True)
