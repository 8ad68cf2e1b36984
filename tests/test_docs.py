"""The examples in the README and the manual run as written, and print what the pages show.

A `console` block holds commands after `$ `, which run in order in a folder that has `examples/`.
There is no shell, so a command is either `mazevec ...` or `cat FILE`. The lines under a command, if
there are any, are its output:

- `...` matches any text, and all runs of white space are equal, as with doctest's options.
- A line that begins with `mazevec: ` must be on standard error. A page may leave such lines out.
- The other lines must be the whole of standard output.
"""

import doctest
import multiprocessing
import os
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
    text = page.read_text("utf-8")
    for library in re.findall(r">>> import (\w+)", text):
        pytest.importorskip(library)
    if '"fork"' in text and "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("an example forks")
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(page), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.failed == 0
    assert result.attempted > 0


def matches(shown, printed):
    # Pages write paths with slashes, and Windows prints them with backslashes.
    shown = shown.replace(os.sep, "/")
    printed = printed.replace(os.sep, "/")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


def run_command(command, cli):
    """Return the standard output and the standard error of a command, which must succeed."""
    program, *arguments = shlex.split(command)
    if program == "cat":
        (name,) = arguments
        return Path(name).read_text("utf-8"), ""
    assert program == "mazevec", f"cannot run `{command}`"
    result = cli(*arguments)
    assert result.exit_code == 0, f"`{command}` failed:\n{result.stderr}"
    return result.stdout, result.stderr


def check_console(block, cli):
    before, *examples = re.split(r"(?m)^\$ ", block)
    assert not before, "a console block must begin with a command"
    for example in examples:
        command, *shown = example.strip().splitlines()
        stdout, stderr = run_command(command, cli)
        if not shown:
            continue
        failure = f"`{command}` printed:\n{stderr}{stdout}"
        notes = [line for line in shown if line.startswith("mazevec: ")]
        for note in notes:
            assert any(matches(note, line) for line in stderr.splitlines()), failure
        output = "\n".join(line for line in shown if line not in notes)
        assert matches(output, stdout), failure


@pages_with("```console")
def test_commands(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text("utf-8")):
        check_console(block, cli)


@pytest.mark.parametrize(
    "block",
    [
        "$ mazevec solve maze.txt\n3\n",
        "$ mazevec solve maze.txt --path\n2\n",
        "$ mazevec solve maze.txt --path\n...\nLL\n",
        "$ mazevec batch maze.txt -o steps.csv\nmazevec: 2 rows ...\n",
        "$ cat maze.txt\nS#G\n",
    ],
)
def test_wrong_output_is_noticed(block, cli):
    Path("maze.txt").write_text("S.G\n", "utf-8")
    with pytest.raises(AssertionError, match="printed"):
        check_console(block, cli)


def list_anchors(page):
    """Return the anchors that GitHub makes from the headings of a page."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pages_with("](")
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            assert anchor in list_anchors(target), link
