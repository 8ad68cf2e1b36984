"""The examples in the README and the manual run as written."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with(">>> ")
def test_python_examples(page, monkeypatch):
    for library in re.findall(r">>> import (\w+)", page.read_text("utf-8")):
        pytest.importorskip(library)
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(page), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert (result.failed, result.attempted > 0) == (0, True)


@pages_with("```console")
def test_commands(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text("utf-8")):
        for example in block.split("$ mazevec ")[1:]:
            command, _, shown = example.partition("\n")
            result = cli(*shlex.split(command))
            assert result.exit_code == 0, command
            assert not shown or result.stdout == shown


@pages_with("](")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
