"""Correct answers on any `Map`, from SciPy's Dijkstra search on an explicit graph of its moves.

The graph is built from the map's public attributes and the manual's definitions alone.
"""

import itertools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

import mazevec as mv

DIAGONALS = [(None, "avoid"), *itertools.product(("unit", "euclidean"), ("avoid", "touch", "cut"))]
PRICES = ("none", "costs", "spacing", "move_costs")


class Graph:
    """A single map as a graph, whose nodes are flat indices.

    Attributes:
        heads: (M, cells): where each move leads.
        prices: (M, cells): what it costs, or inf if it is not allowed.
    """

    def __init__(self, grid_map):
        self.map = grid_map
        self.shape = grid_map.shape
        self.walls = grid_map.walls
        self.deltas = mv.move_offsets(grid_map.movement, len(self.shape))
        self.heads = np.array([self._go(delta)[0] for delta in self.deltas])
        self.prices = np.array([self._price(move) for move in range(len(self.deltas))])
        moves, tails = np.nonzero(self.prices < np.inf)
        edges = tails.astype(np.int32), self.heads[moves, tails].astype(np.int32)
        size = self.walls.size
        self.edges = sparse.csr_matrix((self.prices[moves, tails], edges), (size, size))

    def _go(self, delta):
        """Return the cell at an offset from each one, and whether that exists and is open."""
        cells = np.indices(self.shape).reshape(len(self.shape), -1) + np.reshape(delta, (-1, 1))
        sides = np.reshape(self.shape, (-1, 1))
        exists = ((cells >= 0) & (cells < sides) | np.reshape(self.map.wrap, (-1, 1))).all(axis=0)
        heads = np.ravel_multi_index(cells, self.shape, mode="wrap")
        return heads, exists & ~self.walls.ravel()[heads]

    def _price(self, move):
        grid_map, rule, delta = self.map, self.map.movement, self.deltas[move]
        heads, ends_open = self._go(delta)
        corners = itertools.product(*({0, step} for step in delta))
        shut = sum(~self._go(corner)[1] for corner in corners)
        allowed = ends_open & ~self.walls.ravel()
        allowed &= shut <= {"avoid": 0, "touch": 1, "cut": 8}[rule.corners]
        if grid_map.exits is not None:
            allowed &= grid_map.exits[move].ravel()
        price = 1.0 if rule.diagonal == "unit" else np.linalg.norm(delta * grid_map.spacing)
        if grid_map.move_costs is not None:
            price = grid_map.move_costs[move].ravel()
        elif grid_map.costs is not None:
            costs = grid_map.costs.ravel()
            price = price * ((costs + costs[heads]) / 2 if rule.pay == "mean" else costs[heads])
        return np.where(allowed, price, np.inf)

    def mask(self, endpoint):
        """Return the open cells of a cell or a set."""
        if np.asarray(endpoint).dtype != bool:
            cell, endpoint = tuple(endpoint), np.zeros(self.shape, bool)
            endpoint[cell] = True
        return endpoint & ~self.walls

    def field(self, source, toward=False):
        sources = np.flatnonzero(self.mask(source))
        if not len(sources):
            return np.full(self.shape, np.inf)
        edges = self.edges.T.tocsr() if toward else self.edges
        return csgraph.dijkstra(edges, indices=sources, min_only=True).reshape(self.shape)

    def least(self, start, goal):
        return self.field(start)[self.mask(goal)].min(initial=np.inf)

    def best_moves(self, goal):
        to_go = self.field(goal, toward=True).ravel()
        is_best = np.isclose(self.prices + to_go[self.heads], to_go, rtol=1e-12, atol=0)
        return (is_best & (to_go < np.inf)).reshape(-1, *self.shape)

    def every_path(self, start, goal):
        through = self.field(start) + self.field(goal, toward=True)
        return np.isclose(through, self.least(start, goal), rtol=1e-12, atol=0) & (through < np.inf)

    def judge_mask(self, start, goal, mask):
        """Return whether a mask is valid, optimal and correct."""
        singles = np.zeros(self.shape, bool)
        for endpoint in (start, goal):
            if np.asarray(endpoint).dtype != bool:
                singles[tuple(endpoint)] = True
        marked = mask | singles
        least = self.least(start, goal)
        nodes = np.flatnonzero(marked)
        starts, goals = (np.flatnonzero(self.mask(each).flat[nodes]) for each in (start, goal))
        if least == np.inf:
            return False, False, bool((marked == singles).all())
        if (marked & self.walls).any() or not (len(starts) and len(goals)):
            return False, False, False
        costs = csgraph.dijkstra(self.edges[nodes][:, nodes], indices=starts, min_only=True)
        if costs[goals].min() == np.inf:
            return False, False, False
        # A best path visits its cells in the order of their costs.
        order = costs.argsort()
        cost = self.price_path(np.argwhere(marked)[order])
        has_endpoints = order[0] in starts and order[-1] in goals
        optimal = has_endpoints and bool(np.isclose(cost, least, rtol=1e-12, atol=0))
        return True, optimal, optimal

    def price_path(self, path):
        """Return what a path costs, which is inf if some move is not allowed."""
        flat = np.ravel_multi_index(np.transpose(path), self.shape)
        made = self.heads[:, flat[:-1]] == flat[1:]
        return np.where(made, self.prices[:, flat[:-1]], np.inf).min(axis=0, initial=np.inf).sum()

    def assert_best_path(self, start, goal, path, cost):
        """The path is empty or None if there is none, and otherwise allowed and cheapest."""
        least = self.least(start, goal)
        np.testing.assert_allclose(cost, least, rtol=1e-11)
        if least == np.inf:
            assert path is None or not len(path)
            return
        assert self.mask(start)[tuple(path[0])]
        assert self.mask(goal)[tuple(path[-1])]
        assert len(np.unique(path, axis=0)) == len(path)
        np.testing.assert_allclose(self.price_path(path), least, rtol=1e-11)


def random_map(rng, shape, layers=(), *, price=None, diagonal=None, exits=None, wrap=None):
    """Return a map with any mix of options. Those that are not given are drawn."""
    ndim = len(shape)
    price = price or rng.choice(PRICES, p=[0.49, 0.17, 0.1, 0.24])
    kind, corners = diagonal or DIAGONALS[rng.integers(len(DIAGONALS)) * rng.integers(2)]
    if kind == "unit" and price == "spacing":
        kind = "euclidean"
    if ndim == 3 and corners == "touch":
        corners = "cut"
    movement = mv.Movement(kind, corners=corners, pay=str(rng.choice(["entered", "mean"])))
    size = (*layers, *shape)

    def draw_planes():
        return (*(layers if rng.integers(2) else ()), len(mv.move_offsets(movement, ndim)), *shape)

    def draw_costs(size):
        choices = [rng.integers(1, 6, size), rng.uniform(0.5, 5, size), rng.lognormal(0, 3, size)]
        return choices[rng.integers(3)].astype([np.float32, np.float64][rng.integers(2)])

    options = {}
    if price == "costs":
        options["costs"] = draw_costs(size)
    if price == "spacing":
        options["spacing"] = rng.uniform(0.2, 3, ndim)
    if price == "move_costs":
        costs = draw_costs(draw_planes())
        options["move_costs"] = np.where(rng.random(costs.shape) < 0.05, np.inf, costs)
    if rng.integers(2) if exits is None else exits:
        options["exits"] = rng.random(draw_planes()) < rng.choice([0.75, 0.9, 0.98])
    if wrap is None:
        wraps = rng.integers(2)
        wrap = [bool(wraps and side >= 3 and rng.integers(3)) for side in shape]
    walls = rng.random(size) < rng.choice([0, 0.1, 0.2, 0.3])
    return mv.Map(walls, movement=movement, ndim=ndim, wrap=wrap, **options)


def split(stack):
    """Return the `Graph` of each grid of a stack."""
    ndim = len(stack.wrap)

    def pick(array, layer, axes):
        return array if array is None or array.ndim == axes else array[layer]

    def cut(layer):
        return mv.Map(
            stack.walls[layer],
            pick(stack.costs, layer, ndim),
            movement=stack.movement,
            ndim=ndim,
            spacing=stack.spacing,
            exits=pick(stack.exits, layer, ndim + 1),
            move_costs=pick(stack.move_costs, layer, ndim + 1),
            wrap=stack.wrap,
        )

    return [Graph(cut(layer)) for layer in range(len(stack.walls))]


def random_shape(rng, sides=(1, 2, 3, 4, 7, 8, 9, 16, 17, 31, 33, 40, 65, 70)):
    if rng.integers(4):
        return tuple(rng.choice(sides, 2).tolist())
    return (int(rng.integers(1, 6)), int(rng.integers(1, 9)), int(rng.choice(sides)))


def draw_case(seed, count=5, **options):
    """Return a random generator, a map or a stack, and the graph of each of `count` items."""
    rng = np.random.default_rng(seed)
    shape = random_shape(rng, **options)
    if rng.integers(2):
        stack = random_map(rng, shape, (count,))
        return rng, stack, split(stack)
    grid_map = random_map(rng, shape)
    return rng, grid_map, [Graph(grid_map)] * count


def draw_maze(seed, **options):
    """Return a maze on a single map that is directed or wraps, and its graph."""
    rng = np.random.default_rng(seed)
    while True:
        grid_map = random_map(rng, random_shape(rng, (1, 3, 4, 7, 12, 19)), **options)
        is_directed = grid_map.exits is not None or grid_map.move_costs is not None
        if (is_directed or any(grid_map.wrap)) and not grid_map.walls.all():
            return mv.Maze(grid_map, *rng.choice(np.argwhere(~grid_map.walls), 2)), Graph(grid_map)


def random_endpoints(rng, shape, count, kind=None):
    """Return an endpoint argument for so many items, and the cell or the mask of each item."""
    kind = kind or rng.choice(["cells", "cell", "sets", "set"])
    rows = count if kind in ("cells", "sets") else 1
    if kind.startswith("cell"):
        drawn = rng.integers(shape, size=(rows, len(shape)))
    else:
        drawn = rng.random((rows, *shape)) < rng.choice([1.5 / np.prod(shape), 0.01, 0.2])
    return (drawn, list(drawn)) if kind in ("cells", "sets") else (drawn[0], [drawn[0]] * count)


def costs_of(steps):
    return np.where(np.asarray(steps) < 0, np.inf, steps)
