"""Mazes with walls between their cells."""

import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mazevec as mv

MAZE = "+---+---+\n| S | G |\n+   +   +\n|       |\n+---+---+\n"


@given(st.data(), st.integers(1, 4), st.integers(2, 4), st.sampled_from("+o"), st.integers(1, 3))
def test_steps_moves_and_coordinates_are_in_cells(data, rows, cols, post, width):
    cells = [(row, col) for row in range(rows) for col in range(cols)]
    pairs = [(a, b) for a in cells for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b in cells]
    doors = [pair for pair in pairs if data.draw(st.integers(0, 3))]
    start, goal = data.draw(st.permutations(cells))[:2]
    text = ""
    for row in range(rows + 1):
        gaps = (" " if ((row - 1, c), (row, c)) in doors else "-" for c in range(cols))
        text += post + "".join(gap * width + post for gap in gaps) + "\n"
        for col in range(cols if row < rows else 0):
            text += " " if ((row, col - 1), (row, col)) in doors else "|"
            text += {start: "S", goal: "G"}.get((row, col), "").center(width)
        text += "|\n" * (row < rows)
    distance, frontier = {start: 0}, [start]
    for cell in frontier:
        for other in cells:
            if other not in distance and ((cell, other) in doors or (other, cell) in doors):
                distance[other] = distance[cell] + 1
                frontier.append(other)

    maze = mv.parse(text)
    found = mv.solve(maze, path=True)
    assert (maze.shape, maze.start, maze.goal) == ((rows, cols), start, goal)
    assert found.steps == distance.get(goal, -1)
    assert goal not in distance or mv.check_path(maze, found.moves).optimal


def test_a_path_may_not_go_through_a_wall():
    maze = mv.parse(MAZE)
    assert mv.check_path(maze, "R").problem == "step 1 goes through the wall before (0, 1)"
    assert mv.check_path(maze, "DRR").problem == "step 3 leaves the grid at (1, 2)"
    assert mv.solve(maze, path=True).path.tolist() == [[0, 0], [1, 0], [1, 1], [0, 1]]
    assert pickle.loads(pickle.dumps(maze)) == maze != mv.parse(str(maze))


def test_the_commands(cli):
    Path("a.maze").write_text(f"Maze one\n{MAZE}\n{MAZE.replace('+   +', '+---+', 1)}")
    assert cli("solve", "a.maze", "--path").output == "3\nDRU\n-1\n\n"
    assert cli("solve", "--show", input=MAZE).output == "3\nS#G\n+#+\n+++\n"
    assert cli("solve", "--goal", "1,1", input=MAZE).output == "2\n"
    assert cli("batch", "a.maze").stdout.split()[1:] == ["a.maze,0,3,", "a.maze,1,-1,"]
    assert cli("render", "a.maze", "-o", "a.png").exit_code == 0
    assert "each move is two steps" in cli("compare", "a.maze", "--strategy", "queue").stderr


def test_naming_the_walls_counts_characters(cli):
    result = cli("solve", "--wall", "+-|", input=MAZE)
    assert (result.stdout, "each character counts" in result.stderr) == ("8\n", True)


def test_a_row_may_be_open_from_side_to_side():
    assert mv.parse("+-+-+-+\n|S|G| |\n+ + +-+\n\n+-+-+ +\n| | | |\n+-+-+-+").shape == (3, 3)


def test_a_boxed_title_is_no_maze():
    assert mv.parse("+-----+\n| One |\n+-----+\n\nS.\n.G") == mv.parse("S.\n.G")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (MAZE[:-10], {}, "line 4: this row needs a whole line of posts"),
        (MAZE.replace("S | G", "S  |G"), {}, "line 2: this line does not fit"),
        (MAZE.replace("+   +", "+ - +", 1), {}, "line 3: this line does not fit"),
        (MAZE.replace(" S ", "S.."), {}, "line 2: a cell .* holds one symbol, not 'S..'"),
        (MAZE, {"goal": (2, 0)}, r"goal \(2, 0\) is outside the 2x2 grid"),
        (MAZE, {"movement": "king"}, "neither diagonals nor costs"),
    ],
)
def test_refused(text, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse(text, **options)


def test_there_is_no_array_of_walls(tmp_path):
    (tmp_path / "a").write_text(MAZE)
    for ask in (lambda: mv.read_map(tmp_path / "a"), lambda: mv.parse(MAZE).walls):
        with pytest.raises(mv.MazeError, match="no array of walls"):
            ask()


@pytest.mark.parametrize(("name", "steps"), [("16MM2013CX", 105), ("04_test_01", 15)])
def test_published_answers(data, name, steps):
    assert mv.solve(mv.read(data / "micromouse" / f"{name}.maze", nearest=True)).steps == steps


@pytest.mark.parametrize("damaged", ["+-+-+\n|S G|\n", "+-+- \n|S G|\n+-+- \n"])
def test_what_is_left_of_a_damaged_maze_is_an_error(damaged, tmp_path):
    (tmp_path / "m.txt").write_text("| Level 1 |\n\n+-+-+\n|S G|\n+-+-+\n\n" + damaged)
    mazes = mv.read_all(tmp_path / "m.txt")
    assert next(mazes).goal == (0, 1)
    with pytest.raises(mv.MazeError, match="line 8: this row needs a whole line of posts"):
        next(mazes)
