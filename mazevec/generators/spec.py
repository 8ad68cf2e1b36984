"""What a caller asks of the generators, and making it a range of seeds at a time."""

import reprlib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.corridors import count_rooms
from mazevec.generators.endpoints import draw_ends, find_far_endpoints, measure_ends, seal_goals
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

_RANGE_CELLS = 1 << 19  # NumPy passes over them many times
_MOST_SEEDS = 1 << 12  # in a range, however small their grids
_TURNS = 4  # ranges for each thread, before any is handed on
_HELD_CELLS = 1 << 26  # but no more than this, unless each thread has just one

# For each maze that it gets, a request may try the seeds of so many cells, within these bounds.
_PATIENCE_CELLS = 1 << 25
_PATIENCE = 16, 2000


class Made(NamedTuple):
    """The outcome of a range of seeds."""

    mazes: Mazes
    kept: Indices  # which seeds gave those, from 0
    seen: Indices  # for each seed, the steps between its corners, or the most from a random start


class MazeSpec:
    """The checked arguments of `generate_stack` that say what each seed gives."""

    def __init__(
        self,
        kind: str,
        size: int | tuple[int, int],
        density: float | None,
        solvable: bool,
        ends: Ends = "corners",
        steps: tuple[int, int] | None = None,
    ) -> None:
        self.kind, self.shape, self._solvable = kind, as_shape(size), solvable
        self._build, self._density = find_kind(kind, density)
        self._rooms = count_rooms(self.shape) if kind in CARVED else None
        check_choice(ends, "ends", ENDS)
        self._draws, self._steps = ends == "random", None if steps is None else _as_steps(steps)
        if self._steps and not solvable:
            raise MazeError("an unsolvable maze has no steps; ask for one or the other")
        if self._draws:
            least, most = self._steps or (0, MAX_CELLS)
            if not most:
                raise MazeError("random ends are different cells, so they are 1 step apart or more")
            self._steps = max(least, 1 if solvable else 2), most

    def make(self, seed: int, count: int) -> Made:
        """Return what some rising seeds give."""
        dice, shape = RandomStreams(seed, count), self.shape
        walls = self._build(shape, dice, *[self._density] * (self._density is not None))
        if self._rooms:
            ends = np.tile([(1, 1), 2 * np.array(self._rooms) - 1], (count, 1, 1))
        else:
            walls[walls.all(axis=(1, 2)), 0, 0] = False
            ends = find_far_endpoints(pack(walls), count)
        kept = seen = np.arange(count)
        if self._steps:
            least, most = (min(bound, MAX_CELLS) for bound in self._steps)
            if self._draws:
                kept, seen = draw_ends(pack(walls), ends, dice, least, most)
            else:
                seen = measure_ends(pack(walls), ends)
                kept = np.flatnonzero((least <= seen) & (seen <= most))
            walls, ends = walls[kept], ends[kept]
        if not self._solvable:
            seal_goals(walls, ends)
        return Made(Mazes(walls, ends[:, 0], ends[:, 1]), kept, seen)

    def stream(self, seed: int, count: int, workers: int | None) -> Iterator[Mazes]:
        """Yield `count` mazes in stacks, of which only the lengths depend on the workers."""
        cells = self.shape[0] * self.shape[1]
        threads = count_workers(workers, runs_compiled("auto"))
        size = max(min(_RANGE_CELLS // cells, _MOST_SEEDS), 1)
        most = max(min(threads * _TURNS * size, _HELD_CELLS // cells), threads)
        patience = int(np.clip(_PATIENCE_CELLS // cells, *_PATIENCE))
        tried, found, seen = 0, 0, list[int]()

        def make(span: slice) -> Made:
            return self.make(seed + tried + span.start, span.stop - span.start)

        while found < count:
            # No seed past the allowance is tried, so it runs out at the same one for any workers.
            if not (allowed := patience * (found + 1) - tried):
                raise self._give_up(tried, found, min(seen), max(seen))
            seeds = min(max(count - found, tried - found) if self._steps else count - found, most)
            for made in run_all(make, ranges(min(seeds, allowed), size), threads):
                tried += len(made.seen)
                seen = [min([*seen, int(made.seen.min())]), max([*seen, int(made.seen.max())])]
                if taken := min(len(made.kept), count - found):
                    found += taken
                    yield Mazes._make(array[:taken] for array in made.mazes)

    def _give_up(self, tried: int, found: int, fewest: int, most: int) -> MazeError:
        assert self._steps
        least, limit = self._steps
        wanted = f"{least:,} or more" if limit == MAX_CELLS else f"{least:,} to {limit:,}"
        apart = f"{fewest:,}" + f" to {most:,}" * (most > fewest)
        if self._draws:
            seen = f"the farthest cells that were found lay {apart} steps apart"
            advice = "use a larger size" + ", or ask for fewer steps" * (least > 2)
        else:
            seen = f"their corners were {apart} steps apart"
            advice = "widen the range, change the size, or draw random ends"
        return MazeError(
            f"{f'only {found:,}' if found else 'none'} of {tried:,} {self.kind} mazes of "
            f"{name_shape(self.shape)} had a way of {wanted} steps: {seen}; {advice}"
        )


def _as_steps(steps: Any) -> tuple[int, int]:
    try:
        least, most = (as_count(bound, "steps") for bound in steps)
    except (TypeError, ValueError):
        raise MazeError(
            f"steps must be two whole numbers (least, most) from 0 up, not {reprlib.repr(steps)}"
        ) from None
    if least > most:
        raise MazeError(f"steps is (least, most), but {least} is more than {most}")
    return least, most
