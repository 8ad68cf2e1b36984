"""How time and memory grow with the grid."""

import tracemalloc

import pytest

import mazevec as mv
from benchmarks.workloads import FAMILIES, as_arrays


@pytest.mark.parametrize("family", FAMILIES)
def test_time_a_cell(race, family):
    """Each call solves five seeds, since the share of a maze that is searched varies widely."""
    calls = {}
    for side in (1024, 4096):
        grids = list(
            zip(*as_arrays([mv.generate(family, side, seed=k) for k in range(5)]), strict=True)
        )
        calls[f"auto {side}"] = lambda grids=grids: [
            mv.solve(mv.Maze(*grid)).steps for grid in grids
        ]
        calls[f"field {side}"] = lambda grids=grids: [
            mv.distance_field(walls, start)[tuple(goal)] for walls, start, goal in grids
        ]
    answers = race(calls, rounds=4, table="scaling", row=family)
    for side in (1024, 4096):
        assert answers[f"auto {side}"] == answers[f"field {side}"]


@pytest.mark.parametrize("family", ["empty", "random35", "dfs", "snake"])
def test_memory_a_cell(benchmark, family):
    """Counts all that is reserved, even pages that are never touched."""
    maze = mv.generate(family, 16_384)
    given = maze.walls, maze.start, maze.goal
    expected = mv.count_steps(*given, strategy="flat-queue")
    mv.count_steps(mv.generate("dfs", 99).walls, (1, 1), (97, 97))
    tracemalloc.start()
    steps = benchmark.pedantic(mv.count_steps, given, rounds=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == expected
    benchmark.extra_info.update(table="memory", row=family, bytes=peak / maze.walls.size)
