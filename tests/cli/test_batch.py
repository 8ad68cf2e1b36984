import contextlib
import csv
import json
import os
import sys
from pathlib import Path

import pytest

from mazevec.results.output import open_results
from mazevec.version import __version__

# A name that CSV has to quote. Windows forbids quotes and line ends in names.
ODD_NAME = "b,odd name.txt" if os.name == "nt" else 'b,"odd"\nname.txt'


@pytest.fixture
def folder(cli):
    Path("in/sub").mkdir(parents=True)
    cli("generate", "dfs", 7, "--count", 3, "-o", "in/a.txt")
    cli("generate", "dfs", 7, "--count", 3, "-o", "in/sub/stack.npz")
    Path("in", ODD_NAME).write_text("S?G")
    Path("in/notes.md").write_text("no maze")
    Path("in/z.map").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    Path("in/z.scen").write_text("version 1\n" + "0 z.map 3 1 0 0 2 0 2\n" * 2)


def rows(name):
    with open(name, newline="") as file:
        return list(csv.DictReader(file) if name.endswith("csv") else map(json.loads, file))


@pytest.mark.usefixtures("folder")
def test_a_folder_in_order(cli):
    result = cli("batch", "in", "-o", "out.jsonl", "--path")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "skipped 1 file " in result.stderr
    assert "9 rows from 4 files, 1 failed" in result.stderr
    found = rows("out.jsonl")
    assert next(filter(None, (row["error"] for row in found))) in result.stderr
    assert [(row["source"][3], row["index"]) for row in found] == [
        *(("a", k) for k in range(3)),
        ("b", 0),
        *(("s", k) for k in range(3)),
        ("z", 0),
        ("z", 1),
    ]
    assert found[-1] == {
        "source": os.path.join("in", "z.scen"),
        "index": 1,
        "steps": 2,
        "error": None,
        "moves": "RR",
    }
    assert found[3]["steps"] is None
    assert "'?'" in found[3]["error"]
    assert cli("batch", "in/**/*.npz").stdout.count("stack.npz") == 3
    assert cli("batch", "in/*.nothing").exit_code == 2


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("name", "flags"), [("in/out.csv", ["--path"]), ("in/out.csv", []), ("out.jsonl", [])]
)
def test_resuming_from_any_byte_ends_as_an_unbroken_run(cli, name, flags):
    cli("batch", "in", "-o", name, *flags)
    whole = Path(name).read_bytes()
    for size in [*range(0, len(whole), 3), len(whole) - 1, len(whole)]:
        Path(name).write_bytes(whole[:size])
        assert cli("batch", "in", "-o", name, "--resume", *flags).exit_code == 1
        assert Path(name).read_bytes() == whole, size


def test_resuming_past_a_very_long_path(cli):
    cli("generate", "snake", 601, "--count", 2, "-o", "a.npz")
    cli("batch", "a.npz", "--path", "-o", "out.csv")
    whole = Path("out.csv").read_bytes()
    Path("out.csv").write_bytes(whole[:-9])
    assert "1 kept" in cli("batch", "a.npz", "--path", "-o", "out.csv", "--resume").stderr
    assert Path("out.csv").read_bytes() == whole


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        (lambda: None, [], "exists"),
        (lambda: None, ["--resume", "--strategy", "queue"], "other options (--strategy)"),
        (lambda: None, ["--resume", "--wall", "0"], "other options (--wall)"),
        (lambda: None, ["--resume", "--movement", "king"], "other options (--movement)"),
        (
            lambda: Path("out.csv").write_bytes(b"source,index,steps,error\nin/a\r.txt,0,1,\n"),
            ["--resume"],
            "damaged",
        ),
        (lambda: Path("in/new.txt").write_text("SG"), ["--resume"], "other inputs"),
        (lambda: Path("in/a.txt").write_text("SG"), ["--resume"], "other inputs"),
        (lambda: os.utime("in/z.map", (1, 1)), ["--resume"], "other inputs"),
        (lambda: os.remove("out.csv.meta.json"), ["--resume"], "missing"),
        (lambda: Path("out.csv.meta.json").write_text('{"format": 99}'), ["--resume"], "newer"),
        (
            lambda: Path("out.csv").write_text("source,index,steps,error\nx,0,1,\n"),
            ["--resume"],
            "changed",
        ),
    ],
)
def test_an_output_that_is_not_this_runs_is_left_alone(cli, change, flags, cause):
    cli("batch", "in", "-o", "out.csv")
    change()
    before = Path("out.csv").read_bytes()
    result = cli("batch", "in", "-o", "out.csv", *flags)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert Path("out.csv").read_bytes() == before
    assert cli("batch", "in", "-o", "out.csv", "--force").exit_code == 1


def test_force_keeps_the_results_if_no_input_exists(cli):
    Path("a.txt").write_text("SG")
    cli("batch", "a.txt", "-o", "old.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli("batch", "typo.npz", "other.txt", "-o", "old.csv", "--force")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, "typo.npz" in line, "old.csv" in line) == (2, True, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert cli("batch", "typo.npz", "-o", "new.csv", "--force").exit_code == 1
    assert cli("batch", "typo.npz", "a.txt", "-o", "old.csv", "--force").exit_code == 1
    assert [row["steps"] for row in rows("old.csv")] == ["", "1"]


def test_an_output_is_never_an_input(cli):
    Path("maze.csv").write_text("0,0")
    for _ in range(2):
        assert cli("batch", ".", "*.csv", "-o", "out.csv", "--force").exit_code == 0
        assert [row["source"] for row in rows("out.csv")] == [f".{os.sep}maze.csv", "maze.csv"]
    assert cli("batch", "maze.csv", "-o", "maze.csv", "--force").exit_code == 2
    assert Path("maze.csv").read_text() == "0,0"


def test_two_runs_cannot_share_an_output(cli):
    Path("a.txt").write_text("SG")
    with open_results("out.csv", may_exist=False):
        assert "another run" in cli("batch", "a.txt", "-o", "out.csv", "--resume").stderr


def test_names_stay_text_in_a_spreadsheet(cli):
    names = ["=a.txt", "+b.txt", "-c.txt", "@d.txt", "'e.txt"]
    for name in names:
        Path(name).write_text("S#G" if name[0] != "=" else "?")
    for flag in ("--force", "--resume"):
        assert cli("batch", "-o", "out.csv", flag, "--", *names).exit_code == 1
        assert [row["source"] for row in rows("out.csv")] == ["'" + name for name in names]
    assert rows("out.csv")[0]["error"].startswith("'=a.txt")
    assert rows("out.csv")[1]["steps"] == "-1"


def test_a_data_sets_own_metadata_hides_no_maze_and_hidden_folders_stay_shut(cli):
    Path("in/.checkpoints").mkdir(parents=True)
    for name in ("in/a.csv", "in/.checkpoints/a.csv"):
        Path(name).write_text("S,G")
    Path("in/a.csv.meta.json").write_text('{"author": "me"}')
    result = cli("batch", "in")
    assert result.stdout.splitlines()[1:] == [f"in{os.sep}a.csv,0,1,"]
    assert "skipped 2 files" in result.stderr


def test_paths_found_on_one_engine_are_not_resumed_on_another(cli):
    Path("a.txt").write_text("SG")
    cli("batch", "a.txt", "--path", "-o", "out.csv")
    meta = Path("out.csv.meta.json")
    meta.write_text(meta.read_text().replace('"engine": "', '"engine": "other '))
    result = cli("batch", "a.txt", "--path", "-o", "out.csv", "--resume")
    assert (result.exit_code, "from the other " in result.stderr) == (2, True)


@pytest.mark.parametrize("flags", [["--path"], []])
def test_resuming_another_releases_paths_gets_a_note(cli, flags):
    Path("a.txt").write_text("SG")
    cli("batch", "a.txt", *flags, "-o", "out.csv")
    assert "note" not in cli("batch", "a.txt", *flags, "-o", "out.csv", "--resume").stderr
    meta = Path("out.csv.meta.json")
    meta.write_text(meta.read_text().replace(f'"mazevec": "{__version__}"', '"mazevec": "0.0.1"'))
    result = cli("batch", "a.txt", *flags, "-o", "out.csv", "--resume")
    assert (result.exit_code, "begun by mazevec 0.0.1" in result.stderr) == (0, bool(flags))


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("flags", [["--path"], ["--budget", 99], []])
def test_a_run_whose_meta_file_names_no_engine_resumes(cli, flags):
    Path("a.txt").write_bytes(b"S.G\n\nS#G\n")
    cli("batch", "a.txt", *flags, "-o", "out.csv")
    whole = Path("out.csv").read_bytes()
    meta = json.loads(Path("out.csv.meta.json").read_bytes())
    del meta["machine"]["engine"]
    meta["machine"]["versions"] |= {"mazevec": "0.4.0", "numba": "0.61.0"}
    Path("out.csv.meta.json").write_text(json.dumps(meta), encoding="utf-8")
    Path("out.csv").write_bytes(whole[:-3])
    result = cli("batch", "a.txt", *flags, "-o", "out.csv", "--resume")
    assert (result.exit_code, "begun by mazevec 0.4.0" in result.stderr) == (0, bool(flags))
    assert Path("out.csv").read_bytes() == whole


def test_the_cost_has_a_column_only_where_a_move_may_cost_other_than_one(cli):
    Path("a.txt").write_text("S.\n.G\n\nS#G\n\nS?G")
    result = cli("batch", "a.txt", "--movement", "octile")
    assert [line.split(",")[2:4] for line in result.stdout.splitlines()] == [
        ["steps", "cost"],
        ["1", "1.4142135623730951"],
        ["-1", "-1"],
        ["", ""],
    ]
    for flags, format in [(["--as-costs"], 2), (["--movement", "king"], 1)]:
        cli("batch", "a.txt", *flags, "-o", "out.jsonl", "--force")
        assert ("cost" in rows("out.jsonl")[0]) == (format == 2)
        assert json.loads(Path("out.jsonl.meta.json").read_text())["format"] == format


def test_a_long_text_moves_the_bar_and_resumes(cli, monkeypatch):
    shown = []
    bar = contextlib.nullcontext(lambda done, label: shown.append(done))
    module = sys.modules["mazevec.cli.batch"]
    monkeypatch.setattr(module, "progress", lambda total, wanted: bar)
    monkeypatch.setattr(module, "_REDRAW_SECONDS", -1)
    Path("a.txt").write_text("2 40\nS{0}.\n{0}.G\n2 40\nS{0}#\n{0}#G\n".format("." * 38) * 9000)
    cli("batch", "a.txt", "-o", "out.csv")
    assert [row["steps"] for row in rows("out.csv")] == ["40", "-1"] * 9000
    assert shown == sorted(shown)
    assert any(100 < done < 900 for done in shown)
    whole = Path("out.csv").read_bytes()
    Path("out.csv").write_bytes(whole[:100_000])
    cli("batch", "a.txt", "-o", "out.csv", "--resume")
    assert Path("out.csv").read_bytes() == whole


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_a_private_file_stays_private_when_it_is_replaced(cli):
    names = ["a.txt", "out.csv", "out.csv.meta.json"]
    for name in names:
        Path(name).touch(0o600)
    cli("generate", "dfs", 7, "-o", "a.txt", "--force")
    assert cli("batch", "a.txt", "-o", "out.csv", "--force").exit_code == 0
    assert [os.stat(name).st_mode & 0o777 for name in names] == [0o600] * 3
