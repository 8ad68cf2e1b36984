import csv
import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases"
JUDGE = "4 5\nS..#.\n##.#.\n.....\n.###G\n"


def list_cases(folder):
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    return [
        pytest.param(folder / file, options.split(), expected, id=f"{file} {options}")
        for file, options, expected in map(dict.values, rows)
    ]


@pytest.mark.parametrize(
    ("file", "options", "expected"), list_cases(CASES) + list_cases(CASES / "wider")
)
def test_files_as_people_save_them(cli, file, options, expected):
    result = cli("solve", file, *options)
    kind, _, words = expected.partition(": ")
    if kind == "error":
        assert (result.exit_code, result.stdout) == (2, "")
        assert words in result.stderr.split(file.name)[1]
        assert result.stderr.count("\n") == 1
    else:
        notes = [line for line in result.stderr.splitlines() if "it states cells of" not in line]
        assert (result.exit_code, notes) == (0, [])
        assert result.stdout.splitlines() == expected.split()


def test_standard_input(cli):
    assert cli("solve", input=JUDGE).output == "7\n"
    assert cli("solve", "-", "--path", input="2 2\nS#\n#G\n1 2\nSG").output == "-1\n\n1\nR\n"
    assert "<stdin>, line 1" in cli("solve", input="S?G").stderr


def test_json(cli):
    found = json.loads(cli("solve", "--json", "--path", "--strategy", "queue", input="SG").stdout)
    assert found == {
        "steps": 1,
        "path": [[0, 0], [0, 1]],
        "moves": "R",
        "strategy": "queue",
        "expanded": 1,
        "source": "<stdin>",
        "index": 0,
        "error": None,
    }


def test_show(cli):
    assert cli("solve", "--show", input="S#G\n...").output == "4\nS#G\n+++\n"
    result = cli("solve", "--show", "--strategy", "backtrack", input="..#\nS#G\n...")
    assert result.stdout == "4\nxx#\nS#G\n+++\n"
    assert "does not promise" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--budget", 2], 1, "budget"),
        (["--strategy", "nope"], 2, "choose from"),
        (["--start", "1"], 2, "ROW,COL"),
        (["missing.txt"], 2, "missing.txt: No such file"),
        (["."], 2, "directory"),
    ],
)
def test_failures(cli, arguments, status, cause):
    result = cli("solve", *arguments, input=JUDGE)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


@pytest.mark.usefixtures("scipy_engine")
def test_strategies_says_what_is_missing(cli):
    result = cli("strategies")
    rows = {line.split()[0]: line.split()[1:3] for line in result.stdout.splitlines()}
    assert (rows["detour"], rows["greedy"]) == (["yes", "no"], ["no", "yes"])
    assert "compiled core" in result.stderr
