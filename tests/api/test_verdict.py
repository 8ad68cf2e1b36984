import pytest

import mazevec as mv

MAZE = mv.parse("S#G\n...\n...")


@pytest.mark.parametrize(
    ("path", "optimal", "steps"),
    [("DRRU", True, 4), ("DDRRUU", False, 6), ([(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)], True, 4)],
)
def test_valid(path, optimal, steps):
    verdict = mv.check_path(MAZE, path)
    assert (verdict.valid, verdict.optimal, verdict.steps) == (True, optimal, steps)
    assert verdict.problem is None


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("RR", "step 1 runs into the wall at (0, 1)"),
        ("DLRRRU", "step 2 leaves the grid at (1, -1)"),
        ("DR", "ends at (1, 1)"),
        ("", "ends at (0, 0)"),
        ([], "empty"),
        ([(1, 0), (0, 0)], "begins at (1, 0)"),
        ([(0, 0), (1, 1), (0, 2)], "step 1 goes from (0, 0) to (1, 1)"),
        ([(0, 0), (0, 0)], "not one move"),
    ],
)
def test_invalid(path, problem):
    verdict = mv.check_path(MAZE, path)
    assert (bool(verdict), verdict.valid, verdict.optimal) == (False, False, False)
    assert problem in verdict.problem


@pytest.mark.parametrize("path", ["DX", [(0.0, 0.0)], [1, 2], [(0, 0), (1,)], 4])
def test_no_path_at_all(path):
    with pytest.raises(mv.MazeError):
        mv.check_path(MAZE, path)


def test_other_forms_of_a_path():
    maze = mv.parse("S.G")
    assert mv.check_path(maze, ["R", "R"]).optimal
    assert mv.check_path(maze, ((0, col) for col in range(3))).optimal
    assert mv.check_path(maze, None).problem == "the path is empty"
