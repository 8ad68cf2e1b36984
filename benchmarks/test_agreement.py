"""Every rival gives mazevec's answers, on solvable and sealed grids."""

import numpy as np
import pytest

import mazevec as mv
from benchmarks.rivals import RIVALS, as_field
from benchmarks.workloads import FAMILIES


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize("solvable", [True, False])
def test_agreement(name, solvable):
    rival = RIVALS[name]
    pytest.importorskip(rival.module)
    for family in FAMILIES:
        maze = mv.generate(family, (67, 90), solvable=solvable)
        own = rival.convert(maze.walls)
        if rival.steps:
            assert rival.steps(own)(maze.start, maze.goal) == mv.solve(maze).steps
        if rival.field:
            expected = mv.distance_field(maze.walls, maze.start)
            assert np.array_equal(as_field(rival.field(own, maze.start)), expected)
