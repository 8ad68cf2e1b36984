"""Distance fields from random sources. mazevec's clock starts at a plain array, on one thread."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.conftest import OnScipy
from benchmarks.peers import as_fields, fill_fields, installed
from benchmarks.workloads import FAMILIES, make_stack, read_warehouse, split_stack


def race_fields(race, ours, plain, stack, table, row):
    work = [(mv.Map(walls), source) for walls, source, _ in split_stack(stack)]
    calls = {"mazevec": ours, "Numba BFS": plain, "SciPy engine": OnScipy(ours)}
    calls |= {name: fill_fields(name, work) for name in installed("dijkstra3d")}
    answers = race(calls, table, row, len(work))
    for name, found in answers.items():
        assert np.array_equal(as_fields(found), answers["Numba BFS"]), name


@pytest.mark.parametrize("family", FAMILIES)
def test_stack(race, family):
    walls, sources, _ = stack = make_stack(family, 30, 5_000)
    ours = partial(mv.distance_field, walls, sources, workers=1)
    plain = partial(plain_bfs.fill_fields, walls, sources)
    race_fields(race, ours, plain, stack, "fields 30", family)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_field(race, family):
    grids = split_stack(stack := make_stack(family, 1024, 4))
    race_fields(
        race,
        lambda: [mv.distance_field(walls, source, workers=1) for walls, source, _ in grids],
        lambda: [plain_bfs.fill_fields(walls[None], np.array([at]))[0] for walls, at, _ in grids],
        stack,
        "field 1024",
        family,
    )


def test_many_sources(race, data):
    walls, sources = read_warehouse(data, 1_000)
    calls = {
        "mazevec": partial(mv.distance_field, walls, sources, workers=1),
        "Numba BFS": partial(plain_bfs.fill_fields, walls[None], sources),
    }
    answers = race(calls, "many sources", "warehouse", len(sources), rounds=7)
    assert np.array_equal(*answers.values())
