"""Searches in which an endpoint is a set of cells. A wave starts from all the starts at once."""

import numpy as np

from mazevec.backends.jobs import QUERY, Queries
from mazevec.backends.scipy import frontier, graph
from mazevec.model.items import NO_PATH, Items
from mazevec.threads import ranges

_BATCH_CELLS = 1 << 22  # the most cells of the items that share a frontier


def answer(items: Items, trace: bool) -> Queries:
    """Return a finished table with a row for each item. Its starts and goals are not filled in."""
    grid = items.grid
    table = np.zeros(items.count, QUERY)
    table["layer"] = items.list_layers()
    table["steps"] = NO_PATH
    queries = Queries(grid, table, trace)
    if grid.rules.unit:
        search, size = frontier.answer_sets, _BATCH_CELLS // grid.cells
    else:
        search, size = graph.answer_sets, graph.count_items_per_search(grid, trace)
    for span in ranges(items.count, size):
        some = items.pick(span, span.stop - span.start)
        starts, goals = (some.mark(role).reshape(-1, *grid.shape) for role in (0, 1))
        has_both = starts.reshape(some.count, -1).any(axis=1)
        has_both &= goals.reshape(some.count, -1).any(axis=1)
        rows = np.flatnonzero(has_both)
        if len(rows):
            search(queries, span.start + rows, starts[rows], goals[rows])
    return queries
