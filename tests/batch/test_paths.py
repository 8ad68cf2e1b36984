"""Paths in bulk: the solutions of `solve`, in bounded memory. And ends on walls."""

import csv
import dataclasses
import io
import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from mazevec.batch import tasks

MOVEMENTS = ["straight", "octile", "king", mv.Movement("unit", corners="touch")]


def alone(mazes):
    found = (mv.solve(maze, path=True) for maze in mazes)
    return [dataclasses.replace(one, source="", index=k) for k, one in enumerate(found)]


def together(items, **options):
    found = mv.solve_many(items, path=True, workers=2, **options)
    return [dataclasses.replace(one, source="") for one in found]


def scatter(kinds, side, count):
    """Return walls and ends. Some pairs have no way, and the first is one cell."""
    rng = np.random.default_rng(0)
    walls = np.array([mv.generate(kinds[k % len(kinds)], side, seed=k).walls for k in range(count)])
    starts, goals = np.array([rng.choice(np.argwhere(~grid), 2) for grid in walls]).swapaxes(0, 1)
    goals[0] = starts[0]
    return walls, starts, goals


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("movement", MOVEMENTS, ids=["straight", "octile", "king", "touch"])
@pytest.mark.parametrize("side", [12, 45])
def test_a_maze_has_one_solution_in_any_company(tmp_path, monkeypatch, side, movement):
    walls, starts, goals = scatter(["random35", "dfs", "caves"], side, 40)
    mazes = [mv.Maze(*each, movement=movement) for each in zip(walls, starts, goals, strict=True)]
    expected, singles, solve = alone(mazes), [], tasks.solve_item
    assert together(mazes) == expected
    monkeypatch.setattr(tasks, "solve_item", lambda *given: singles.append(1) or solve(*given))
    np.savez(tmp_path / "s.npz", walls=walls, start=starts, goal=goals)
    assert together([tmp_path / "s.npz"], movement=movement) == expected
    assert not singles or movement == "octile"


@pytest.mark.usefixtures("either_engine")
def test_so_it_has_with_costs(tmp_path):
    costs = np.random.default_rng(0).integers(1, 3, (20, 6, 7)) * np.arange(1, 21)[:, None, None]
    costs[3] = 1
    np.save(tmp_path / "c.npy", costs)
    expected = alone(mv.Maze(mv.Map(costs=grid)) for grid in costs)
    assert together([tmp_path / "c.npy"], as_costs=True) == expected


def write_scenario(folder, walls, pairs):
    rows, cols = walls.shape
    lines = ["".join(row) for row in np.where(walls, "@", ".")]
    (folder / "m.map").write_text(
        f"type octile\nheight {rows}\nwidth {cols}\nmap\n" + "\n".join(lines)
    )
    queries = (f"0\tm.map\t{cols}\t{rows}\t{s[1]}\t{s[0]}\t{g[1]}\t{g[0]}\t0\n" for s, g in pairs)
    (folder / "m.scen").write_text("version 1\n" + "".join(queries))
    return folder / "m.scen"


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("movement", ["straight", "octile"])
@pytest.mark.parametrize("kind", ["random35", "dfs"])
def test_so_it_has_in_a_scenario(tmp_path, kind, movement):
    walls = mv.generate(kind, 51).walls
    pairs = np.random.default_rng(0).choice(np.argwhere(~walls), (30, 2))
    expected = alone(mv.Maze(walls, *pair, movement=movement) for pair in pairs)
    assert together([write_scenario(tmp_path, walls, pairs)], movement=movement) == expected


def test_long_paths_do_not_pile_up(tmp_path):
    maze = mv.generate("snake", 511)
    size = mv.solve(maze, path=True).path.nbytes
    scenario = write_scenario(tmp_path, maze.walls, [(maze.start, maze.goal)] * 400)
    tracemalloc.start()
    total = sum(found.path.nbytes for found in mv.solve_many([scenario], path=True, workers=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 400 * size
    assert peak < total / 2


@pytest.mark.parametrize("options", [[], ["--path"], ["--strategy", "queue"], ["--budget", 99]])
def test_batch_on_wall(cli, options):
    walls = np.zeros((3, 2, 3), bool)
    walls[1, 0, 0] = True
    np.savez("s.npz", walls=walls, start=[(0, 0)] * 3, goal=[(1, 2), (1, 2), (2, 2)])
    np.save("lone.npy", walls[1])

    def run(*more):
        text = cli("batch", "s.npz", "lone.npy", *options, *more).stdout
        return [(row["steps"], bool(row["error"])) for row in csv.DictReader(io.StringIO(text))]

    assert run() == [("3", False), ("", True), ("", True), ("", True)]
    assert run("--on-wall", "unreachable") == [
        ("3", False),
        ("-1", False),
        ("", True),
        ("-1", False),
    ]


def test_a_run_resumes_only_with_its_own_on_wall(cli):
    np.save("s.npy", np.zeros((2, 2, 2), bool))
    cli("batch", "s.npy", "-o", "r.csv")
    result = cli("batch", "s.npy", "-o", "r.csv", "--resume", "--on-wall", "unreachable")
    assert (result.exit_code, "--on-wall" in result.stderr) == (2, True)
