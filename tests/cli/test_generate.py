import os
import sys
from pathlib import Path

import pytest

import mazevec as mv
from mazevec.generators import spec


@pytest.mark.parametrize("name", ["m.txt", "m.npz", "m.txt.gz"])
def test_several_mazes_have_rising_seeds(cli, name):
    assert cli("generate", "rooms", "20x40", "--seed", 5, "--count", 3, "-o", name).exit_code == 0
    assert list(mv.read_all(name)) == [mv.generate("rooms", (20, 40), seed=s) for s in (5, 6, 7)]


def test_prints_what_solve_reads(cli):
    assert cli("solve", input=cli("generate", "dfs", 21, "--unsolvable").stdout).output == "-1\n"


@pytest.mark.parametrize("arguments", [["dfs", 9, "--count", 2], ["dfs", "x"], ["nope", 9]])
def test_a_failure_leaves_the_old_file(cli, arguments):
    Path("m.png").write_text("mine")
    assert cli("generate", *arguments, "-o", "m.png", "--force").exit_code == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("m.png", "mine")]


@pytest.mark.parametrize("name", ["m.txt", "m.npz", "m.npz.gz", "m.npy", "m.npy.gz"])
def test_ends_and_steps_stream_to_each_format(cli, name, monkeypatch):
    monkeypatch.setattr(spec, "_MAX_RANGE_SEEDS", 4)
    flags = ["--count", 30, "--seed", 3, "--ends", "random", "--steps", "12:14", "--workers", 2]
    assert cli("generate", "prim", "9x11", *flags, "-o", name).exit_code == 0
    stack = mv.generate_stack("prim", (9, 11), 30, seed=3, ends="random", steps=(12, 14))
    if ".npy" in name:
        assert mv.read_map(name) == mv.Map(stack.walls)
    else:
        assert list(mv.read_all(name)) == list(map(mv.Maze, *stack))


@pytest.mark.parametrize(
    ("steps", "cause"), [("5", "MIN:MAX"), ("9:5", "9 is more"), ("90:99", "steps apart")]
)
def test_bad_steps(cli, steps, cause):
    result = cli("generate", "dfs", 9, "--steps", steps, "-o", "m.npz")
    assert (result.exit_code, cause in result.stderr, os.listdir()) == (2, True, [])


@pytest.mark.parametrize("name", ["m.txt", "m.npz", "m.npy.gz"])
def test_an_interrupted_run_leaves_nothing(cli, name, monkeypatch):
    def make(self, seed, count, make=spec.MazeSpec.make):
        if seed > 40:
            raise KeyboardInterrupt
        return make(self, seed, count)

    monkeypatch.setattr(spec, "_MAX_RANGE_SEEDS", 4)
    monkeypatch.setattr(spec.MazeSpec, "make", make)
    monkeypatch.setattr(os, "_exit", sys.exit)
    assert cli("generate", "dfs", 9, "--count", 99, "--workers", 1, "-o", name).exit_code == 130
    assert os.listdir() == []
