"""Right answers, found in a way that shares no code and no method with the package."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph

from mazevec import Maze


def distances(walls, sources):
    """Dijkstra on the graph of open cells, from the nearest of `sources`; -1 if out of reach."""
    free = ~np.asarray(walls, bool)
    number = np.arange(free.size).reshape(free.shape)
    down, right = free[:-1] & free[1:], free[:, :-1] & free[:, 1:]
    tails = np.concatenate([number[:-1][down], number[:, :-1][right]])
    heads = np.concatenate([number[1:][down], number[:, 1:][right]])
    graph = sparse.csr_matrix((np.ones(len(tails)), (tails, heads)), shape=(free.size, free.size))
    starts = [number[tuple(cell)] for cell in sources if free[tuple(cell)]]
    if not starts:
        return np.full(free.shape, -1)
    found = csgraph.dijkstra(graph, directed=False, indices=starts, min_only=True)
    return np.where(np.isinf(found), -1, found).astype(int).reshape(free.shape)


def steps(walls, start, goal):
    return int(distances(walls, [start])[tuple(goal)])


def assert_walkable(maze, found):
    """The path leads from start to goal in `found.steps` single moves over open ground."""
    assert found.path.shape == (found.steps + 1, 2)
    assert found.path.dtype.kind == "i"
    assert (tuple(found.path[0]), tuple(found.path[-1])) == (maze.start, maze.goal)
    assert found.path.min() >= 0
    assert not maze.walls[tuple(found.path.T)].any()
    letters = {(-1, 0): "U", (1, 0): "D", (0, -1): "L", (0, 1): "R"}
    assert found.moves == "".join(letters[a, b] for a, b in np.diff(found.path, axis=0).tolist())


def random_cells(rng, shape, count):
    return rng.integers(shape, size=(count, 2))


SIDES = st.integers(1, 12)


@st.composite
def mazes(draw, rows=SIDES, cols=SIDES):
    shape = draw(rows), draw(cols)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    walls = rng.random(shape) < draw(st.sampled_from([0, 0.1, 0.25, 0.35, 0.45]))
    start, goal = map(tuple, random_cells(rng, shape, 2))
    walls[start] = walls[goal] = False
    return Maze(walls, start, goal)
