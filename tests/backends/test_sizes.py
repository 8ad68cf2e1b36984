"""Where a size could meet a narrower integer."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.backends.layout import make_layout


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize("name", ["auto", "wavefront", "frontier"])
def test_a_wave_that_dies_at_once_on_a_large_grid(name, movement):
    walls = np.zeros((2400, 2400), bool)
    walls[1, :3] = walls[0, 2] = True
    assert mv.solve(mv.Maze(walls, movement=movement), strategy=name).steps == -1


def test_the_command_on_such_a_grid(cli):
    walls = np.zeros((2400, 2400), bool)
    walls[1, :2] = walls[0, 2] = True
    np.save("m.npy", walls)
    for name in ("auto", "wavefront"):
        assert cli("solve", "m.npy", "--strategy", name).output == "-1\n"


def test_a_wave_that_dies_in_a_large_volume():
    walls = np.zeros((3, 1400, 1400), bool)
    walls[:, 1, :2] = walls[:, 0, 2] = True
    for name in ("auto", "wavefront"):
        assert mv.solve(mv.Maze(mv.Map(walls, ndim=3)), strategy=name).steps == -1


@pytest.mark.parametrize("shape", [(1, 2**30), (2**30, 1), (2**15, 2**15), (1024,) * 3])
def test_every_index_of_the_largest_grids_fits_32_bits(shape):
    assert make_layout(shape).size < 2**32


def test_a_volume_whose_padding_would_not_fit_is_refused():
    with pytest.raises(mv.MazeError, match="too thin"):
        make_layout((1, 1, 2**30))


@pytest.mark.parametrize("name", ["auto", "astar", "wavefront"])
def test_a_budget_past_64_bits(name):
    assert mv.solve(mv.parse("S.G"), strategy=name, budget=10**30).steps == 2
