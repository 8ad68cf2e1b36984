"""`draw`, `animate`, and the pictures that a notebook shows."""

import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import mazevec as mv
from mazevec.canvas import NEWEST, OPEN, PATH, WALL, Canvas, to_image
from mazevec.pictures.animation import MAX_FRAMES
from tests.pictures.test_render import cell_centres

MAZE = mv.parse("S.#..\n..#..\n....G")


def centres(image, shape):
    png = io.BytesIO()
    image.save(png, "PNG")
    return cell_centres(png, shape)


def count_pixels(pixels, colour):
    rgb = np.asarray(to_image(np.array([[colour]], np.uint8)).convert("RGB"))[0, 0]
    return int((pixels == rgb).all(axis=-1).sum())


def read_frames(animation):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(animation.gif)))
    return [np.asarray(frame.convert("RGB")) for frame in frames]


@pytest.mark.parametrize("strategy", [None, "astar"])
def test_draw_makes_what_render_does(cli, strategy):
    Path("m.txt").write_text(str(MAZE))
    cli("render", "m.txt", "-o", "m.png", *(["--strategy", strategy] if strategy else []))
    with Image.open("m.png") as saved:
        assert saved.convert("RGB").tobytes() == mv.draw(MAZE, strategy).convert("RGB").tobytes()


def test_a_field_is_drawn_however_it_marks_unreached_cells():
    steps = mv.distance_field(MAZE.walls, MAZE.start)
    cells = centres(mv.draw(steps), MAZE.shape)
    assert np.array_equal(cells == WALL, MAZE.walls)
    assert np.array_equal(np.unique(cells, return_inverse=True)[1].ravel(), steps.ravel() + 1)
    costs = mv.cost_field(MAZE.walls, MAZE.start)
    others = [costs, np.where(MAZE.walls, np.nan, costs), np.ma.array(abs(steps), mask=MAZE.walls)]
    for field in [*others, steps.tolist()]:
        assert np.array_equal(centres(mv.draw(field), MAZE.shape), cells)
    assert costs[0, 2] == np.inf  # the input is unchanged


@pytest.mark.parametrize("given", [MAZE.walls, MAZE.map])
def test_walls_are_drawn_with_no_search(given):
    assert np.array_equal(centres(mv.draw(given), MAZE.shape), np.where(MAZE.walls, WALL, OPEN))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: mv.draw("maze.txt"), "not str"),
        (lambda: mv.draw([[1], [1, 2]]), "not list"),
        (lambda: mv.draw(np.zeros((2, 3, 3))), r"shape \(2, 3, 3\)"),
        (lambda: mv.draw(MAZE.walls, "astar"), "needs a Maze"),
        (lambda: mv.draw(mv.Map(np.zeros((2, 3, 3)))), "stack of 2"),
        (lambda: mv.draw(MAZE, ["queue", "astar"]), "an animation shows several"),
        (lambda: mv.animate(MAZE.walls, "astar"), "expected a Maze"),
        (lambda: mv.animate(MAZE, "race.gif"), "unknown strategy"),
        (lambda: mv.animate(MAZE, "astar", "race.png"), "written as .gif"),
        (lambda: mv.animate(MAZE, ["astar", "auto"]), "auto has no order"),
    ],
)
def test_what_cannot_be_drawn(attempt, message):
    with pytest.raises(mv.MazeError, match=message):
        attempt()


def test_the_queue_takes_a_cell_and_the_wavefront_a_ring(tmp_path):
    maze = mv.Maze(np.zeros((9, 9)), (4, 4), (0, 8))
    animation = mv.animate(maze, ["queue", "wavefront"], tmp_path / "race.gif")
    assert (tmp_path / "race.gif").read_bytes() == animation.gif
    frames = read_frames(animation)
    halves = [np.split(frame, 2, axis=1) for frame in frames]
    newest = [[count_pixels(half, NEWEST) / 48**2 for half in pair] for pair in halves[1:4]]
    assert newest == [[1, 4], [1, 8], [1, 12]]
    assert len(frames) == mv.solve(maze, strategy="queue").expanded + 1
    # The wavefront's path appears while the queue is still searching.
    first, middle, last = ([count_pixels(half, PATH) for half in halves[at]] for at in (0, 30, -1))
    assert first[0] == middle[0] < last[0]
    assert first[1] < middle[1] == last[1]


def test_a_long_search_has_few_frames_and_many_searches_several_rows():
    maze = mv.generate("empty", (3, 90))
    names = ["queue", "dijkstra", "greedy", "jps", "backtrack"]
    image = Image.open(io.BytesIO(mv.animate(maze, names).gif))
    assert (image.n_frames, 2 * 12 < image.height - 2 * 24 < 3 * 24) == (MAX_FRAMES, True)


@pytest.mark.parametrize("strategies", [None, ["queue", "frontier"]])
@pytest.mark.parametrize("maze", [mv.Maze([[0]]), mv.parse("S#G")])
def test_a_search_with_nothing_to_do(maze, strategies):
    assert count_pixels(read_frames(mv.animate(maze, strategies))[-1], NEWEST) == 0


def test_no_line_crosses_the_picture_where_a_path_jumps():
    canvas = Canvas(np.zeros((1, 6), bool), (), 900)
    image = canvas.draw(canvas.blank, np.array([(0, 1), (0, 0), (0, 5), (0, 4)]))
    assert centres(image, (1, 6))[0, 2:4].tolist() == [OPEN, OPEN]


def test_a_notebook_shows_pictures():
    cells = cell_centres(io.BytesIO(MAZE._repr_png_()), MAZE.shape)
    assert np.array_equal(cells == WALL, MAZE.walls)
    assert np.argwhere(cells == PATH).tolist() == [[0, 0], [2, 4]]
    hill = mv.Map(costs=[[1, 5, 9, np.inf]])
    cheap, middle, high, wall = cell_centres(io.BytesIO(hill._repr_png_()), (1, 4))[0]
    assert (cheap < middle < high, wall) == (True, WALL)
    volume = mv.Map(np.zeros((2, 3, 3)), ndim=3)
    others = [volume, mv.Maze(volume), mv.Map(np.zeros((2, 3, 3)))]
    assert [other._repr_png_() for other in others] == [None] * 3
    animation = mv.animate(MAZE, "astar")
    assert base64.b64encode(animation.gif).decode() in animation._repr_html_()
