"""Queries on costs that have an endpoint in common."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.planning import sharing
from tests import oracle

LENIENT = {"on_wall": "unreachable"}


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("movement", ["straight", "octile", mv.Movement(pay="mean")])
def test_far_queries_share_a_search_and_get_the_same_answers_as_alone(movement, monkeypatch):
    groups, make = [], sharing.Group
    monkeypatch.setattr(sharing, "Group", lambda *given: groups.append(given[-1]) or make(*given))
    rng = np.random.default_rng(0)
    grid_map = mv.Map(rng.random((60, 70)) < 0.2, rng.uniform(1, 9, (60, 70)), movement=movement)
    starts, goals = (oracle.random_cells(rng, grid_map.shape, 150) for _ in range(2))
    starts[::3], goals[1::3] = np.argwhere(~grid_map.walls)[[900, 2000]]
    alone = [mv.least_cost(grid_map, *pair, **LENIENT) for pair in zip(starts, goals, strict=True)]
    assert mv.least_cost(grid_map, starts, goals, **LENIENT) == pytest.approx(alone, rel=1e-12)
    assert groups == [False, True]
    paths, masks = (
        call(grid_map, starts, goals, **LENIENT) for call in (mv.find_paths, mv.path_mask)
    )
    assert paths.cost == pytest.approx(alone, rel=1e-12)
    for k, path in enumerate(paths):
        assert np.array_equal(np.argwhere(masks[k]), np.unique(path, axis=0))
        if len(path):
            assert mv.check_path(mv.Maze(grid_map, starts[k], goals[k]), path).optimal
    column = mv.distance_matrix(grid_map, starts[1::3], goals[1:2], **LENIENT)
    assert column[:, 0] == pytest.approx(alone[1::3], rel=1e-12)


def test_near_queries_share_no_search(monkeypatch):
    monkeypatch.setattr(sharing, "Group", None)
    goals = np.argwhere(np.ones((5, 5)))
    costs = mv.least_cost(mv.Map(costs=np.full((500, 500), 2)), (0, 0), goals)
    assert np.array_equal(costs, 2 * goals.sum(axis=1))
