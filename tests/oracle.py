"""Correct answers, from a program that shares no code and no method with the package."""

import itertools
import math
import re

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph

from mazevec import Map, Maze, Movement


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
    """The path leads from start to goal in `found.steps` single moves over open cells."""
    assert found.path.shape == (found.steps + 1, 2)
    assert found.path.dtype.kind == "i"
    assert (tuple(found.path[0]), tuple(found.path[-1])) == (maze.start, maze.goal)
    assert found.path.min() >= 0
    assert not maze.walls[tuple(found.path.T)].any()
    letters = {(-1, 0): "U", (1, 0): "D", (0, -1): "L", (0, 1): "R"}
    assert found.moves == "".join(letters[a, b] for a, b in np.diff(found.path, axis=0).tolist())


def price(grid_map, cell, near):
    """What one move on a single `Map` costs, from the definitions; inf if it is not allowed."""
    rule, walls = grid_map.movement, grid_map.walls
    axes = sum(a != b for a, b in zip(cell, near, strict=True))
    if not 0 < axes <= (len(cell) if rule.diagonal else 1) or walls[cell] or walls[near]:
        return math.inf
    box = walls[tuple(slice(min(pair), max(pair) + 1) for pair in zip(cell, near, strict=True))]
    if box.size != 2**axes or box.sum() > {"avoid": 0, "touch": 1, "cut": 8}[rule.corners]:
        return math.inf
    paid = [1] if grid_map.costs is None else [grid_map.costs[near]]
    if grid_map.costs is not None and rule.pay == "mean":
        paid.append(grid_map.costs[cell])
    return length(grid_map, np.subtract(near, cell)) * sum(paid) / len(paid)


def length(grid_map, delta):
    return (
        1
        if grid_map.movement.diagonal == "unit"
        else math.hypot(*np.multiply(delta, grid_map.spacing))
    )


def costs(grid_map, sources):
    """Bellman and Ford's relaxation of whole arrays, from the nearest of `sources`."""
    rule, shape = grid_map.movement, grid_map.shape
    free = np.pad(~grid_map.walls, 1)
    paid = np.pad(
        np.ones(shape) if grid_map.costs is None else grid_map.costs, 1, constant_values=1
    )

    def at(delta):
        return tuple(slice(1 + d, 1 + d + n) for d, n in zip(delta, shape, strict=True))

    here, edges = at([0] * len(shape)), []
    for back in itertools.product((-1, 0, 1), repeat=len(shape)):
        axes = np.count_nonzero(back)
        if 0 < axes <= (len(shape) if rule.diagonal else 1):
            shut = sum(~free[at(corner)] for corner in itertools.product(*({0, d} for d in back)))
            fits = shut <= {"avoid": 0, "touch": 1, "cut": 8}[rule.corners]
            each = (paid[here] + paid[at(back)]) / 2 if rule.pay == "mean" else paid[here]
            each = each * length(grid_map, back)
            edges.append((at(back), np.where(fits & free[here] & free[at(back)], each, np.inf)))
    best, before = np.full(free.shape, np.inf), None
    for cell in sources:
        best[here][tuple(cell)] = np.inf if grid_map.walls[tuple(cell)] else 0
    while not np.array_equal(best, before):
        before = best.copy()
        for origin, each in edges:
            best[here] = np.minimum(best[here], best[origin] + each)
    return best[here]


def assert_priced(maze, found):
    """The path is allowed, costs `found.cost`, and is what `found.moves` spells."""
    cells = list(map(tuple, found.path.tolist()))
    assert (cells[0], cells[-1], len(cells)) == (maze.start, maze.goal, found.steps + 1)
    assert found.path.min() >= 0
    total = math.fsum(price(maze.map, *pair) for pair in itertools.pairwise(cells))
    assert math.isclose(total, found.cost, rel_tol=1e-12)
    names = re.findall(r"\(\w\w+\)|\w", found.moves)
    pairs = ["FB", "UD", "LR"][-len(maze.shape) :]
    spelled = [[(b in name) - (a in name) for a, b in pairs] for name in names]
    assert spelled == np.diff(found.path, axis=0).tolist()


def list_rules():
    """Every kind of map: (ndim, movement, weighted)."""
    diagonals = [(None, "avoid")]
    diagonals += itertools.product(("unit", "euclidean"), ("avoid", "touch", "cut"))
    return [
        (ndim, Movement(diagonal, corners=corners, pay=pay or "entered"), pay is not None)
        for ndim in (2, 3)
        for diagonal, corners in diagonals
        for pay in (None, "entered", "mean")
        if (ndim, corners) != (3, "touch")
    ]


def name_rules(rules):
    ndim, movement, weighted = rules
    return f"{ndim}d-{movement.diagonal}-{movement.corners}-{movement.pay if weighted else 'plain'}"


def random_map(rng, rules, shape, layers=()):
    """Costs are digits, floats, or spread over ten orders of magnitude."""
    ndim, movement, weighted = rules
    size = *layers, *shape
    walls = rng.random(size) < rng.choice([0, 0.05, 0.15, 0.3, 0.45])
    kinds = rng.integers(1, 10, size), rng.uniform(0.5, 5, size), 10 ** rng.uniform(-4, 6, size)
    walls.flat[0] = False
    return Map(walls, kinds[rng.integers(3)] if weighted else None, movement=movement, ndim=ndim)


def split(stack):
    """Return the `Map` of each grid of a stack."""
    paid = [None] * len(stack.walls) if stack.costs is None else stack.costs
    rules = {"movement": stack.movement, "ndim": len(stack.spacing), "spacing": stack.spacing}
    return [Map(*arrays, **rules) for arrays in zip(stack.walls, paid, strict=True)]


def random_cells(rng, shape, count):
    return rng.integers(shape, size=(count, len(shape)))


SIDES = st.integers(1, 12)


@st.composite
def mazes(draw, rows=SIDES, cols=SIDES):
    shape = draw(rows), draw(cols)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    walls = rng.random(shape) < draw(st.sampled_from([0, 0.1, 0.25, 0.35, 0.45]))
    start, goal = map(tuple, random_cells(rng, shape, 2))
    walls[start] = walls[goal] = False
    return Maze(walls, start, goal)
