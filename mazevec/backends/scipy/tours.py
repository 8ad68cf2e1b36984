"""Finding a cheapest way that passes every cell of a mask, where a tie hides it from a search.

Beside a cost of 1e20, one of 3 vanishes in the sum. So a best path may go round a corner that it
could cut, and a search within its cells takes the short cut and leaves one over.
"""

import math
from collections.abc import Iterator

_TRIES = 64  # for each cell. A path needs about one; only a blob of vanishing costs runs out


def find_tour(
    moves: list[list[tuple[int, float]]], ceilings: list[float], start: int, goal: int
) -> float:
    """Return the cost of a way through all the nodes that reaches none above its ceiling, or inf.

    `moves` lists each node's neighbours with the prices of going there. The search backtracks, and
    tries first the neighbour that has the fewest ways left.
    """
    free, ways = [True] * len(moves), list(map(len, moves))
    trail: list[tuple[int, Iterator[tuple[int, float]]]] = []

    def enter(node: int, spent: float) -> None:
        free[node] = False
        for near, _ in moves[node]:
            ways[near] -= 1
        onward = [(near, spent + price) for near, price in moves[node] if free[near]]
        # A neighbour with one other way must come next, unless it is the goal.
        forced = [move for move in onward if ways[move[0]] < 2 and move[0] != goal]
        onward = [] if forced[1:] or node == goal else forced or onward
        trail.append((node, iter(sorted(onward, key=lambda move: ways[move[0]]))))

    enter(start, 0.0)
    for _ in range(_TRIES * len(moves)):
        if not trail:
            break
        node, spent = next(trail[-1][1], (-1, 0.0))
        if node < 0:
            free[left := trail.pop()[0]] = True
            for near, _ in moves[left]:
                ways[near] += 1
        elif spent <= ceilings[node]:
            if node == goal and len(trail) + 1 == len(moves):
                return spent
            enter(node, spent)
    return math.inf
