"""Measuring every entrant on the mazes, a block at a time: timed passes, and then memory."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from mazevec.comparison.entrants import Entrant
from mazevec.comparison.judging import Truth, agrees_with_published, find_truth
from mazevec.comparison.method import Method
from mazevec.comparison.passes import Passes
from mazevec.comparison.preparation import PreparationCache
from mazevec.comparison.row import Row
from mazevec.comparison.runner import Runner, as_stored
from mazevec.comparison.samples import Sample
from mazevec.comparison.warming import make_practice_maze
from mazevec.model.grid import Grid, Rules
from mazevec.model.maze import Maze, grid_of

# A block's rows are stored together, so these limit what an interrupted run loses.
_BLOCK_MAZES = 64
_BLOCK_CELLS = 1 << 24  # of all its mazes together


def run_trials(
    samples: Iterable[Sample],
    entrants: list[Entrant],
    method: Method,
    show: Callable[[int, str], None] = lambda done, source: None,
) -> Iterator[list[Row]]:
    """Yield the rows of each block of mazes. Call `show(mazes_done, source)` between passes."""
    cache = PreparationCache()
    # A user's preparation may keep its map in a global, so one map is finished before the next.
    one_map = any(entrant.search and entrant.prepare for entrant in entrants)
    practised: set[Rules] = set()
    done = 0
    for block in _split_into_blocks(samples, one_map):
        taking_part = [entrant for entrant in entrants if entrant.takes_part(block[0].rules)]
        show(done, block[0].source)
        if not isinstance(block[0].maze, Maze):
            blank = replace(_blank_row(block[0]), status="error", note=str(block[0].maze))
            yield [replace(blank, strategy=e.name, origin=e.origin) for e in taking_part]
        else:
            runners = [_make_runners(sample, taking_part, method, cache) for sample in block]
            # Later blocks have no warm-up, which would displace what a search remembers.
            grid = grid_of(block[0].maze)
            practice = None if grid.rules in practised else make_practice_maze(grid)
            practised.add(grid.rules)
            for fraction in _run_passes(runners, method, practice):
                show(done + int(fraction * len(block)), block[0].source)
            yield [runner.row for on_maze in runners for runner in on_maze]
        done += len(block)


def _split_into_blocks(samples: Iterable[Sample], one_map: bool) -> Iterator[list[Sample]]:
    """Yield runs of mazes with the same rules. A maze that could not be read is alone."""
    block: list[Sample] = []
    cells = 0
    for sample in samples:
        is_full = len(block) >= _BLOCK_MAZES or cells >= _BLOCK_CELLS
        if block and (is_full or not _may_follow(block[-1], sample, one_map)):
            yield block
            block = []
            cells = 0
        block.append(sample)
        if isinstance(sample.maze, Maze):
            cells += grid_of(sample.maze).cells
    if block:
        yield block


def _may_follow(last: Sample, sample: Sample, one_map: bool) -> bool:
    if not (isinstance(last.maze, Maze) and isinstance(sample.maze, Maze)):
        return False
    return (
        grid_of(last.maze).equals(grid_of(sample.maze)) if one_map else last.rules == sample.rules
    )


def _run_passes(
    runners: list[list[Runner]], method: Method, practice: Maze | None
) -> Iterator[float]:
    """Do all the passes over a block, given each maze's runners. Yield the fraction done."""
    by_entrant = zip(*runners, strict=True)
    order = deque(Passes(own[0].entrant, list(own), method, practice) for own in by_entrant)
    total = sum(passes.count + 1 for passes in order)
    done = 0
    for passes in order:
        passes.rehearse()
    for repeat in range(method.repeats):
        for passes in order:
            if repeat < passes.count:
                passes.time()
                done += 1
                yield done / total
        order.rotate(-1)  # so that no entrant always runs first
    for passes in order:
        yield done / total
        passes.finish()
        done += 1


def _blank_row(sample: Sample) -> Row:
    return Row(
        group=sample.group,
        source=sample.source,
        index=sample.number,
        bucket=sample.bucket,
        map=sample.map,
        strategy="",
        status="ok",
    )


def _make_runners(
    sample: Sample, entrants: list[Entrant], method: Method, cache: PreparationCache
) -> list[Runner]:
    """Find the optimum of a maze, and return a runner for each entrant."""
    maze = sample.maze
    assert isinstance(maze, Maze)
    grid = grid_of(maze)
    truth = find_truth(maze)
    blank = _add_truth(_blank_row(sample), grid, truth.cost, sample.published)
    if not all(entrant.strategy for entrant in entrants):
        _ = maze.walls  # unpack them now, so that no entrant is charged for it
    prepares = method.prepared or any(entrant.prepare for entrant in entrants)
    cached = cache.find(grid) if prepares else {}
    return [
        Runner(entrant, _initial_row(blank, entrant, grid, truth, method), maze, truth.cost, cached)
        for entrant in entrants
    ]


def _add_truth(row: Row, grid: Grid, least: float, published: float | None) -> Row:
    optimum = None
    if grid.rules.unit:
        optimum = -1 if least == math.inf else int(least)
    return replace(
        row,
        floors=grid.shape[0] if grid.rules.ndim == 3 else None,
        rows=grid.rows,
        cols=grid.cols,
        optimum=optimum,
        least_cost=as_stored(least),
        published=published,
        published_agrees=None if published is None else agrees_with_published(least, published),
    )


def _initial_row(blank: Row, entrant: Entrant, grid: Grid, truth: Truth, method: Method) -> Row:
    bound = entrant.find_bound(grid.rules)
    stored_bound = None if bound == math.inf else bound
    row = replace(blank, strategy=entrant.name, origin=entrant.origin, bound=stored_bound)
    if reason := entrant.why_unsupported(grid):
        return replace(row, status="skipped", note=reason)
    if entrant.strategy and _guess_seconds(entrant, grid, truth) > method.time_limit:
        note = f"a run would take over {method.time_limit:g} s; --time-limit allows more"
        return replace(row, status="skipped", note=note)
    return row


def _guess_seconds(entrant: Entrant, grid: Grid, truth: Truth) -> float:
    """Estimate a run's time roughly. It is only used to skip what would take minutes."""
    if entrant.strategy == "dilation":
        return 1e-8 * grid.cells * grid.factor.unscale_bound(truth.reach)
    if entrant.compiled:
        return 0
    if entrant.strategy in ("wavefront", "frontier", "auto") and grid.base.rules.unit:
        return 5e-8 * grid.cells + 1e-6 * grid.factor.unscale_bound(truth.reach)
    if entrant.strategy == "auto":
        return 5e-8 * grid.cells * len(grid.moves)
    return 1e-6 * grid.cells if grid.base.rules.classic else 3e-7 * truth.nearer * len(grid.moves)
