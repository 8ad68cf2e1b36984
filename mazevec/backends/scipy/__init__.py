"""The searches that need only NumPy and SciPy. SciPy loads when one of them first calls it."""

import functools
from collections.abc import Mapping

from mazevec.backends.protocol import Kernel, one_by_one
from mazevec.loading import loading

COMPILED = False


def is_installed() -> bool:
    return True


@functools.cache
def load() -> Mapping[str, Kernel]:
    with loading:
        from mazevec.backends.scipy import (
            dense,
            dilation,
            frontier,
            graph,
            masks,
            order,
            regions,
            rows,
            walks,
            wavefront,
        )

    return {
        "dilation": one_by_one(dilation.search),
        "wavefront": one_by_one(wavefront.search),
        "frontier": one_by_one(frontier.search),
        "row-flood": one_by_one(rows.search),
        "csgraph-order": one_by_one(order.search),
        "stack-frontier": frontier.answer_stack,
        "frontier-field": frontier.fill,
        "dense": dense.count,
        "csgraph": graph.answer,
        "csgraph-field": graph.fill,
        "line-up": walks.line_up,
        "regions": regions.find,
        "bounds": regions.tighten,
        "path-masks": masks.mark_paths,
        "downhill": masks.find_downhill,
        "marked-ways": masks.search_marks,
    }
