"""Correct labels, from a table of all distances that is built move by move from the definitions."""

import functools
import itertools

import numpy as np

import mazevec as mv
from tests import oracle

PLANE_MOVES = "U D L R UL UR DL DR"
VOLUME_MOVES = "F B U D L R FU FD BU BD FL FR BL BR UL UR DL DR FUL FUR FDL FDR BUL BUR BDL BDR"


def list_deltas(grid_map, ndim):
    """The moves of `best_moves`, in the order that its docstring gives."""
    names = (PLANE_MOVES if ndim == 2 else VOLUME_MOVES).split()
    names = names if grid_map.movement.diagonal else names[: 2 * ndim]
    return [[(b in name) - (a in name) for a, b in ["FB", "UD", "LR"][-ndim:]] for name in names]


def close(move_costs):
    """The Floyd-Warshall algorithm."""
    best = move_costs.copy()
    np.fill_diagonal(best, 0)
    for via in range(len(best)):
        best = np.minimum(best, best[:, via, None] + best[via])
    return best


class Graph:
    """A single `Map` as matrices over its cells in reading order."""

    def __init__(self, grid_map):
        self.grid_map, self.shape, self.free = grid_map, grid_map.shape, ~grid_map.walls.ravel()
        self.move_costs = np.full((self.free.size,) * 2, np.inf)
        self.edges = []
        for cell in map(tuple, np.argwhere(~grid_map.walls).tolist()):
            for move, delta in enumerate(list_deltas(grid_map, len(cell))):
                near = tuple(a + b for a, b in zip(cell, delta, strict=True))
                if all(0 <= at < side for at, side in zip(near, self.shape, strict=True)):
                    self.edges.append((move, self.flat_index(cell), self.flat_index(near)))
                    self.move_costs[self.edges[-1][1:]] = oracle.price(grid_map, cell, near)
        self.best = np.where(self.free, close(self.move_costs), np.inf)

    def flat_index(self, cell):
        return int(np.ravel_multi_index(tuple(cell), self.shape))

    def cost(self, start, goal):
        return self.best[self.flat_index(start), self.flat_index(goal)]

    def price(self, path):
        return sum(self.move_costs[pair] for pair in itertools.pairwise(map(self.flat_index, path)))

    def every(self, start, goal):
        through = self.best[self.flat_index(start)] + self.best[:, self.flat_index(goal)]
        return ties(through, self.cost(start, goal)).reshape(self.shape)

    def moves(self, goal):
        left = self.best[:, self.flat_index(goal)]
        found = np.zeros((len(list_deltas(self.grid_map, len(self.shape))), len(left)), bool)
        move, cell, near = np.array(self.edges, int).reshape(-1, 3).T
        found[move, cell] = ties(self.move_costs[cell, near] + left[near], left[cell])
        return found.reshape(-1, *self.shape)

    def judge(self, start, goal, mask):
        """An optimal mask, sorted by distance from the start, is a path of the least cost."""
        first, last = self.flat_index(start), self.flat_index(goal)
        marked = sorted({first, last, *np.flatnonzero(mask)}, key=self.best[first].__getitem__)
        within = close(self.move_costs[np.ix_(marked, marked)])[
            marked.index(first), marked.index(last)
        ]
        valid = bool(self.free[marked].all() and within < np.inf)
        walked = sum(self.move_costs[pair] for pair in itertools.pairwise(marked))
        return valid, bool(valid and marked[-1] == last and ties(walked, self.best[first, last]))

    def regions(self):
        firsts = np.where(self.free, (self.best < np.inf).argmax(axis=1), -1)
        return np.searchsorted(np.unique([-1, *firsts]), firsts).reshape(self.shape)

    def diameter(self):
        steps = close(np.where(self.move_costs < np.inf, 1, np.inf))
        return int(steps[steps < np.inf].max())


def ties(costs, best):
    return np.isclose(costs, best, rtol=2e-14, atol=0) & np.isfinite(best)


@functools.cache
def sample(rules, count=20):
    """Return a stack, a graph for each grid, starts and goals. Some endpoints are on walls."""
    rng, (ndim, movement, weighted) = np.random.default_rng(3), rules
    shape = (5, 7) if ndim == 2 else (2, 3, 3)
    walls = (rng.random((*shape, count)) < np.linspace(0, 0.5, count)).transpose(-1, *range(ndim))
    costs = rng.choice([0.1, 0.2, 0.3, 7], walls.shape) if weighted else [None] * count
    maps = [mv.Map(*each, movement=movement, ndim=ndim) for each in zip(walls, costs, strict=True)]
    stack = mv.Map(walls, costs if weighted else None, movement=movement, ndim=ndim)
    starts, goals = (oracle.random_cells(rng, shape, count) for _ in range(2))
    goals[1] = starts[1]
    return stack, list(map(Graph, maps)), starts, goals


def stack_and_single(rules):
    """Yield the sample, and then its endpoints on just one of its grids."""
    stack, graphs, starts, goals = sample(rules)
    yield stack, graphs, starts, goals
    yield graphs[7].grid_map, [graphs[7]] * len(graphs), starts, goals
