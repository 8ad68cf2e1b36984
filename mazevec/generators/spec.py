"""A checked request for mazes, and the loop that makes them a range of seeds at a time."""

import reprlib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.corridors import count_rooms
from mazevec.generators.endpoints import (
    count_steps_between,
    draw_endpoints,
    find_far_endpoints,
    seal_goals,
)
from mazevec.generators.kinds import CARVED, as_shape, find_kind
from mazevec.generators.random_streams import RandomStreams
from mazevec.model.answers import Mazes
from mazevec.model.arguments import as_count, check_choice
from mazevec.model.endpoints import Indices
from mazevec.model.grid import pack
from mazevec.model.masks import MAX_CELLS, name_shape
from mazevec.planning.engines import runs_compiled
from mazevec.threads import count_workers, ranges, run_all

Ends: TypeAlias = Literal["corners", "random"]
ENDS = ("corners", "random")

# The limits of a range of seeds. NumPy passes over its cells many times, so it should fit a cache.
_RANGE_CELLS = 1 << 19
_MAX_RANGE_SEEDS = 1 << 12

# The limits of what is made before any of it is yielded. Each thread gets at least one maze.
_RANGES_PER_THREAD = 4
_MAX_HELD_CELLS = 1 << 26

# A request fails once it has tried too many seeds for each maze that it has found: as many as have
# this number of cells in all, within a minimum and a maximum.
_TRIED_CELLS_PER_MAZE = 1 << 25
_MIN_TRIES_PER_MAZE = 16
_MAX_TRIES_PER_MAZE = 2000


class Made(NamedTuple):
    """The outcome of a range of seeds."""

    mazes: Mazes
    kept: Indices  # the positions in the range of the seeds that gave those mazes
    seen: Indices  # for each seed, the steps between its corners, or the most from a random start


class MazeSpec:
    """The checked arguments of `generate_stack` that determine the maze of each seed."""

    def __init__(
        self,
        kind: str,
        size: int | tuple[int, int],
        density: float | None,
        solvable: bool,
        ends: Ends = "corners",
        steps: tuple[int, int] | None = None,
    ) -> None:
        self.kind = kind
        self.shape = as_shape(size)
        self._solvable = solvable
        self._build, self._density = find_kind(kind, density)
        self._rooms = count_rooms(self.shape) if kind in CARVED else None
        check_choice(ends, "ends", ENDS)
        self._random_endpoints = ends == "random"
        self._steps = None if steps is None else _as_steps(steps)
        if self._steps and not solvable:
            raise MazeError("an unsolvable maze has no steps; ask for one or the other")
        if self._random_endpoints:
            min_steps, max_steps = self._steps or (0, MAX_CELLS)
            if not max_steps:
                raise MazeError(
                    "random endpoints are different cells, so they are 1 step apart or more"
                )
            closest = 1 if solvable else 2  # an unsolvable maze needs room for a wall between them
            self._steps = (max(min_steps, closest), max_steps)

    def make(self, seed: int, count: int) -> Made:
        """Return the mazes of `count` consecutive seeds, without the seeds that are skipped."""
        streams = RandomStreams(seed, count)
        if self._density is None:
            walls = self._build(self.shape, streams)
        else:
            walls = self._build(self.shape, streams, self._density)
        if self._rooms:
            last_room = 2 * np.array(self._rooms) - 1
            endpoints = np.tile([(1, 1), last_room], (count, 1, 1))
        else:
            walls[walls.all(axis=(1, 2)), 0, 0] = False  # every grid needs an open cell
            endpoints = find_far_endpoints(pack(walls), count)
        kept = seen = np.arange(count)
        if self._steps:
            min_steps, max_steps = (min(bound, MAX_CELLS) for bound in self._steps)
            if self._random_endpoints:
                kept, seen = draw_endpoints(pack(walls), endpoints, streams, min_steps, max_steps)
            else:
                seen = count_steps_between(pack(walls), endpoints)
                kept = np.flatnonzero((min_steps <= seen) & (seen <= max_steps))
            walls = walls[kept]
            endpoints = endpoints[kept]
        if not self._solvable:
            seal_goals(walls, endpoints)
        return Made(Mazes(walls, endpoints[:, 0], endpoints[:, 1]), kept, seen)

    def stream(self, seed: int, count: int, workers: int | None) -> Iterator[Mazes]:
        """Yield `count` mazes in stacks. Only the lengths of the stacks depend on the workers."""
        cells = self.shape[0] * self.shape[1]
        threads = count_workers(workers, runs_compiled("auto"))
        range_seeds = max(min(_RANGE_CELLS // cells, _MAX_RANGE_SEEDS), 1)
        max_seeds = min(threads * _RANGES_PER_THREAD * range_seeds, _MAX_HELD_CELLS // cells)
        max_seeds = max(max_seeds, threads)
        tries_per_maze = max(_TRIED_CELLS_PER_MAZE // cells, _MIN_TRIES_PER_MAZE)
        tries_per_maze = min(tries_per_maze, _MAX_TRIES_PER_MAZE)
        tried = 0
        found = 0
        shortest = MAX_CELLS  # of the lengths that were seen, for the error message
        longest = 0

        def make_range(span: slice) -> Made:
            return self.make(seed + tried + span.start, span.stop - span.start)

        while found < count:
            # No seed past the allowance is tried, so it runs out at the same seed for any workers.
            allowed = tries_per_maze * (found + 1) - tried
            if not allowed:
                raise self._too_rare_error(tried, found, shortest, longest)
            wanted = count - found
            if self._steps:  # the more seeds have been skipped, the more are tried at once
                wanted = max(wanted, tried - found)
            spans = ranges(min(wanted, max_seeds, allowed), range_seeds)
            for made in run_all(make_range, spans, threads):
                tried += len(made.seen)
                shortest = min(shortest, int(made.seen.min()))
                longest = max(longest, int(made.seen.max()))
                taken = min(len(made.kept), count - found)
                if taken:
                    found += taken
                    yield Mazes._make(array[:taken] for array in made.mazes)

    def _too_rare_error(self, tried: int, found: int, shortest: int, longest: int) -> MazeError:
        assert self._steps
        min_steps, max_steps = self._steps
        if max_steps == MAX_CELLS:
            wanted = f"{min_steps:,} or more"
        else:
            wanted = f"{min_steps:,} to {max_steps:,}"
        lengths = f"{shortest:,} to {longest:,}" if longest > shortest else f"{shortest:,}"
        if self._random_endpoints:
            seen = f"the farthest cells that were found were {lengths} steps apart"
            advice = "use a larger size"
            if min_steps > 2:
                advice += ", or ask for fewer steps"
        else:
            seen = f"their corners were {lengths} steps apart"
            advice = "widen the range, change the size, or use random endpoints"
        how_many = f"only {found:,}" if found else "none"
        return MazeError(
            f"{how_many} of {tried:,} {self.kind} mazes of {name_shape(self.shape)} "
            f"had a path of {wanted} steps: {seen}; {advice}"
        )


def _as_steps(steps: Any) -> tuple[int, int]:
    try:
        minimum, maximum = (as_count(bound, "steps") for bound in steps)
    except (TypeError, ValueError):
        raise MazeError(
            "steps must be two whole numbers (minimum, maximum) from 0 up, "
            f"not {reprlib.repr(steps)}"
        ) from None
    if minimum > maximum:
        raise MazeError(f"steps is (minimum, maximum), but {minimum} is more than {maximum}")
    return minimum, maximum
