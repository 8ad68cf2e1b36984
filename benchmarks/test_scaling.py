"""How time and memory grow with the grid."""

import tracemalloc

import pytest

import mazevec as mv
from benchmarks.workloads import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_time_a_cell(race, family):
    calls, goals = {}, {}
    for side in (1024, 4096):
        maze = mv.generate(family, side)
        given, goals[side] = (maze.walls.copy(), maze.start, maze.goal), maze.goal
        calls[f"auto {side}"] = lambda given=given: mv.solve(mv.Maze(*given)).steps
        calls[f"field {side}"] = lambda given=given: mv.distance_field(*given[:2])
    answers = race(calls, table="scaling", row=family)
    for side, goal in goals.items():
        assert answers[f"auto {side}"] == answers[f"field {side}"][goal]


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
