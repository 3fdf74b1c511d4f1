"""Each example in the docs runs and prints what it shows, and each link leads somewhere."""

import doctest
import re
import shutil
from importlib.util import find_spec

import pytest

import refclf
from docs import redraw

from .samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_examples_print_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    examples = [b for b in blocks(page, "pycon") if "from sklearn" not in b or find_spec("sklearn")]
    test = doctest.DocTestParser().get_doctest("\n".join(examples), {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted
    assert not failed


@pytest.mark.parametrize(
    "block",
    [block for page in PAGES for block in blocks(page, "console")],
    ids=lambda block: block.split()[4],
)
def test_commands_print_what_they_show(block, cli, request):
    if "Heart.csv" in block:
        shutil.copy(request.getfixturevalue("shared") / "data/Heart.csv", ".")
    for example in block.split("$ python3 -m refclf ")[1:]:
        command, _, shown = example.partition("\n")
        status, out, _ = cli(command)
        assert status == 0, out
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out


@each_page
def test_quoted_code_is_the_textbooks(page):
    files = [*(ROOT / "refclf/textbook").glob("*.py"), ROOT / "proofs/lemmas.py"]
    source = "".join(re.sub(r"(?m)^ +", "", path.read_text(encoding="utf-8")) for path in files)
    for block in blocks(page, "python"):
        for run in re.sub(r"(?m)^ +", "", block).split("...\n"):
            assert run in source


def test_the_first_command_of_the_readme(cli):
    assert cli(blocks(PAGES[0], "sh")[0].removeprefix("python3 -m refclf"))[0] == 0


@each_page
def test_each_link_leads_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"^```(\w+)", text, re.M)) <= {"pycon", "console", "sh", "python"}
    for label, target, anchor in re.findall(r"\[([^\]]*)\]\(([^)#]*)#?([^)]*)\)", text):
        path = page.parent / (target or page.name)
        assert path.exists()
        if path.suffix == ".py" and re.fullmatch(r"`\w+`", label):
            assert re.search(
                rf"(def|class) {label.strip('`')}\b", path.read_text(encoding="utf-8")
            ), label
        if anchor and path.suffix == ".md":
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub("[',]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_every_public_name_is_documented():
    text = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    assert [name for name in refclf.__all__ if not re.search(rf"`{name}\b", text)] == []
    assert all(hasattr(refclf, name) for name in refclf.__all__)


def test_the_figures_are_current():
    def words(svg):
        return re.findall(r">([^<\n]+)</text>", svg)

    kept = {
        path.stem: words(path.read_text(encoding="utf-8"))
        for path in (ROOT / "docs/figures").iterdir()
    }
    drawn = {name: words(figure.svg) for name, figure in redraw.figures()}
    assert kept.keys() == drawn.keys()
    del kept["convergence"], drawn["convergence"]  # its axes follow the last bits of each gap
    assert kept == drawn
