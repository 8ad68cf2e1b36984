"""Pickles that earlier releases made still load."""

import dataclasses
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv

PICKLES = Path(__file__).parents[1] / "stored" / "pickles"


def test_release_0_1():
    kept = pickle.loads((PICKLES / "0.1.0.pickle").read_bytes())
    maze = mv.parse("S..#.\n##.#.\n.....\n.###G")
    assert (kept["maze"], kept["maze"].name) == (maze, "kept")
    assert kept["found"] == mv.solve(kept["maze"], strategy="queue", path=True)
    assert [kept[name].cost for name in ("found", "no way", "error")] == [7, math.inf, None]
    assert kept["verdict"] == mv.check_path(maze, "RRDDRRD")
    assert (kept["row"].strategy, kept["row"].steps) == ("queue", 7)


def test_verdicts_that_hold_no_correct():
    kept = pickle.loads((PICKLES / "verdicts.pickle").read_bytes())
    assert (kept.valid.tolist(), kept.optimal.tolist()) == ([True, False], [True, False])
    assert kept.correct is None
    now = mv.check_masks([[0, 1, 0]], (0, 0), (0, 2), [[0, 0, 0]])
    assert pickle.loads(pickle.dumps(now)).correct is True


def test_release_0_2():
    kept = pickle.loads((PICKLES / "0.2.0.pickle").read_bytes())
    grid_map = mv.Map(costs=[[1, 9, 1], [1, 2, math.inf]], movement=mv.Movement("unit", pay="mean"))
    assert (kept["map"], kept["movement"]) == (grid_map, grid_map.movement)
    assert kept["maze"] == mv.Maze(grid_map, goal=(0, 2))
    assert kept["found"] == mv.solve(kept["maze"], strategy="dijkstra", path=True)


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0", "0.5.0", "0.6.0", "0.7.0"])
def test_later_releases(release):
    kept = pickle.loads((PICKLES / f"{release}.pickle").read_bytes())
    small = mv.Maze([[0, 1, 0], [0, 0, 0]], goal=(0, 2))
    assert (kept["small"], kept["small"].name, kept["map"]) == (small, "kept", small.map)
    assert kept["large"] == mv.generate("rooms", 50, seed=1)
    assert kept["found"] == mv.solve(kept["small"], strategy="queue", path=True)


def test_spacing_and_flows():
    kept = pickle.loads((PICKLES / "spacing.pickle").read_bytes())
    grid_map = mv.Map(costs=[[1, 9, 1], [1, 2, math.inf]], spacing=(3, 4), movement="octile")
    assert (kept["map"], kept["map"].spacing) == (grid_map, (3, 4))
    assert kept["maze"] == mv.Maze(grid_map, goal=(0, 2))
    assert kept["flow"].cost.tolist() == mv.flow_field(grid_map, [(0, 2)]).cost.tolist()
    assert kept["flow"].path((1, 1)).tolist() == [[1, 1], [0, 1], [0, 2]]


@pytest.mark.parametrize("name", ["answers-0.5.0", "0.6.0", "0.7.0"])
def test_every_kind_of_answer(name):
    kept = pickle.loads((PICKLES / f"{name}.pickle").read_bytes())
    assert mv.solve(kept["thin"], path=True).moves == "DRU"
    assert kept["paths"][1].tolist() == [[0, 0], [1, 0]]
    assert kept["mazes"].walls.tolist() == mv.generate_stack("dfs", 7, 2).walls.tolist()
    assert kept["verdict"] == mv.check_path(kept["small"], "DRRU")
    assert kept["verdicts"].correct
    assert kept["flow"].path((0, 0)).tolist() == kept["found"].path.tolist()
    (row,) = kept["rows"]
    assert (row.strategy, row.steps, dataclasses.asdict(row)["status"]) == ("queue", 4, "ok")
    (row,) = mv.compare([kept["small"]], {"mine": kept["search"]})
    assert (row.strategy, row.status) == ("mine", "ok")


def test_directions_and_wrap():
    kept = pickle.loads((PICKLES / "0.7.0.pickle").read_bytes())
    robot = mv.heading_map(mv.Map([[0, 0, 0], [0, 1, 0]], wrap=(False, True)), turn_cost=2.5)
    assert kept["robot"] == robot
    assert kept["robot"].wrap == (True, False, True)
    assert kept["one-way"].exits.tolist() == (np.arange(24).reshape(4, 2, 3) > 5).tolist()
    assert kept["robot"].move_costs.tolist() == robot.move_costs.tolist()
    assert mv.solve(kept["robot's maze"], path=True).moves == "FLFD"
