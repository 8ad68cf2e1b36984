"""Files that earlier releases wrote still open, and this release writes the same columns."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.generators import KINDS

STORED = Path(__file__).parent / "stored" / "format-1"


@pytest.mark.parametrize("name", ["maze.txt", "maze.npz", "maze.png", "maze.npy", "maze.map"])
def test_generated_mazes_open(name):
    endpoints = {"start": (1, 1), "goal": (5, 7)} if name.endswith((".npy", ".map")) else {}
    maze = mv.read(STORED / name, **endpoints)
    assert str(maze).split() == (STORED / "maze.txt").read_text().split()[2:]


def test_seeds_give_the_same_mazes():
    for kind, stored in zip(KINDS, mv.read_all(STORED / "kinds.txt"), strict=False):
        assert np.array_equal(mv.generate(kind, (19, 35), seed=1).walls, stored.walls), kind


@pytest.mark.parametrize("name", ["batch.csv", "batch.jsonl"])
def test_a_stored_batch_resumes(cli, name):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    for source in ("kinds.txt", "bad.txt"):
        os.utime(source, (1e9, 1e9))
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[:450])
    result = cli(
        "batch", "bad.txt", "kinds.txt", "--path", "--strategy", "queue", "-o", name, "--resume"
    )
    assert (result.exit_code, "kept from before" in result.stderr) == (1, True)
    assert Path(name).read_bytes() == whole


def test_a_stored_batch_between_faces_resumes(cli, scipy_engine):
    shutil.copytree(STORED.with_name("format-4"), ".", dirs_exist_ok=True)
    os.utime("samples.txt", (1e9, 1e9))
    whole = Path("batch.csv").read_bytes()
    Path("batch.csv").write_bytes(whole[: whole.rindex(b"samples.txt")])
    flags = ["--start", "top", "--goal", "bottom", "--wrap", "cols", "--path"]
    result = cli("batch", "samples.txt", *flags, "-o", "batch.csv", "--resume")
    assert (result.exit_code, "2 kept from before" in result.stderr) == (0, True)
    assert Path("batch.csv").read_bytes() == whole


def test_a_comparison_keeps_its_columns(cli):
    cli("compare", STORED / "maze.txt", "--strategy", "queue", "-o", "now.jsonl")
    now, then = (
        json.loads(path.read_text()) for path in (Path("now.jsonl"), STORED / "compare.jsonl")
    )
    assert [(key, type(now[key])) for key in then] == [(key, type(v)) for key, v in then.items()]


@pytest.mark.parametrize("name", ["batch.csv", "batch.jsonl"])
def test_a_stored_batch_with_costs_resumes(cli, name):
    shutil.copytree(STORED.with_name("format-2"), ".", dirs_exist_ok=True)
    os.utime("costs.txt", (1e9, 1e9))
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: whole.rindex(b"costs.txt")])
    flags = ["--as-costs", "--movement", "octile", "--strategy", "dijkstra", "--path"]
    result = cli("batch", "costs.txt", *flags, "-o", name, "--resume")
    assert (result.exit_code, "3 kept from before" in result.stderr) == (1, True)
    assert Path(name).read_bytes() == whole
