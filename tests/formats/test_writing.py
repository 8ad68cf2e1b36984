import io

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

import mazevec as mv
from mazevec.formats.writing import write
from mazevec.model.answers import Mazes
from tests import oracle

SUFFIXES = [".txt", ".npz", ".png", ".npy", ".map", ".txt.gz", ".npz.gz", ".png.gz"]


def written(maze, suffix):
    stack = Mazes(*(np.array([part]) for part in (maze.walls, maze.start, maze.goal)))
    write([stack], 1, out := io.BytesIO(), "maze" + suffix)
    return out.getvalue()


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(maze=oracle.mazes())
def test_reads_back_equal(suffix, maze):
    assume(maze.start != maze.goal or ".txt" not in suffix)
    ends = {"start": maze.start, "goal": maze.goal} if suffix in (".npy", ".map") else {}
    assert mv.parse(written(maze, suffix), **ends) == maze


def test_an_open_border_round_a_wall_is_kept_in_a_png():
    maze = mv.parse("S....\n.###.\n.###.\n.###.\n....G")
    assert mv.parse(written(maze, ".png")) == maze


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [*SUFFIXES, "BMP", "GIF", "PPM"])
@given(damage=st.data())
def test_a_damaged_file_gives_a_maze_or_a_refusal(suffix, damage):
    maze = mv.generate("random", 6)
    if suffix in SUFFIXES:
        data = bytearray(written(maze, suffix))
    else:
        Image.open(io.BytesIO(written(maze, ".png"))).convert("RGB").save(
            out := io.BytesIO(), suffix
        )
        data = bytearray(out.getvalue())
    places = st.integers(0, len(data) - 1)
    for at, value in damage.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=3)):
        data[at] = value
    try:
        found = mv.parse(data[: damage.draw(st.none() | places)], start=maze.start, goal=maze.goal)
    except mv.MazeError:
        return
    if suffix.endswith((".npz", ".gz")):
        assert found == maze  # a checksum guards these
    elif suffix in (".txt", ".map") and found.shape == maze.shape:
        assert np.count_nonzero(found.walls != maze.walls) <= 3  # a byte is a cell
