"""A text maze with no marks runs between the two gaps in its outer wall."""

import pytest

import mazevec as mv

DRAWN = "#######\n....#.#\n#.#.#.#\n#.#....\n#######"
MARKED = mv.parse("#######\nS...#.#\n#.#.#.#\n#.#...G\n#######")
BITS = DRAWN.replace("#", "1").replace(".", "0")
POSTS = "+--+--+--+\n         |\n+--+--+  +\n|\n+--+--+--+"


@pytest.mark.parametrize(
    "text",
    [
        DRAWN,
        DRAWN.replace(".", " "),
        "#######\n    # #\n# # # #\n# #\n#######",
        f"5 7\n{DRAWN}",
        BITS,
        str([[int(cell) for cell in row] for row in BITS.split()]),
    ],
)
def test_two_gaps_are_the_endpoints(text):
    assert mv.parse(text) == MARKED


def test_an_option_may_choose_which_gap_is_which():
    for maze in (mv.parse(DRAWN, start=(3, 6)), mv.parse(DRAWN, goal=(1, 0))):
        assert (maze.start, maze.goal) == ((3, 6), (1, 0))


def test_walls_between_cells():
    maze = mv.parse(POSTS)
    assert (maze.start, maze.goal, mv.solve(maze).steps) == ((0, 0), (1, 2), 3)
    maze = mv.parse("+--+  +\n|     |\n+  +--+\n|     |\n+  +--+")
    assert (maze.start, maze.goal) == ((0, 1), (1, 0))


def test_open_corners_come_first_in_a_grid_of_numbers():
    maze = mv.parse("00111\n10001\n10001\n11100")
    assert (maze.start, maze.goal) == ((0, 0), (3, 4))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (DRAWN.replace("#.#.#.#", "#.#.#.."), {"start": (2, 1)}),
        (DRAWN.replace("#######", "#.#####", 1).replace("....#.#", "#...#.."), {}),
        (DRAWN.replace("....#", "..S.#"), {}),
        (DRAWN, {"goal_mark": "X"}),
        (f"Start at 2, 1 and end at 1, 5\n\n{DRAWN}", {}),
        (f"Start at 1, 0 and end at 0, 0\n\n{POSTS}", {}),
        (POSTS.replace("\n|\n", "\n|        |\n"), {}),
        (".####\n...##\n##...\n####.", {}),
        ("#..####\n#.....#\n#####.#", {}),
        (".####\n#...#\n###.#", {}),
    ],
)
def test_anything_else_still_needs_endpoints(text, options):
    with pytest.raises(mv.MazeError, match=r"--start|--goal"):
        mv.parse(text, **options)


@pytest.mark.parametrize(
    ("text", "between_gaps", "between_corners"),
    [
        ("11011\n11111\n11111\n10111", -1, 7),
        ("1101\n1100\n1111\n1111", 2, 6),
        ("11011\n11000\n11111\n11111\n11111", 3, 8),
    ],
)
def test_ones_round_the_edge_may_be_open(text, between_gaps, between_corners):
    with pytest.raises(mv.MazeError, match=r"--wall 1 .* gaps .* --wall 0 .* corner"):
        mv.parse(text)
    assert mv.solve(mv.parse(text, wall=1)).steps == between_gaps
    assert mv.solve(mv.parse(text, wall=0)).steps == between_corners


def test_each_maze_of_a_long_file_has_its_own_endpoints(tmp_path):
    corners = "0111111\n0000101\n1010101\n1010000\n1111110"
    mazes = [BITS, "\n".join(BITS.split()[::-1]), corners] * 800
    (path := tmp_path / "m").write_text("".join(f"5 7\n{maze}\n" for maze in mazes))
    assert [maze.start for maze in mv.read_all(path)] == [(1, 0), (1, 6), (0, 0)] * 800
