"""Doing an array call a part at a time, where some of its arrays are lazy.

Each part is an ordinary call on NumPy arrays, which has its own threads. Only the caller's thread
touches a store, and the parts end where the chunks of `out` do.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from mazevec.api.call import Call
from mazevec.api.field_checks import (
    check_apart,
    check_nearest,
    check_out,
    check_writeable,
    make_room,
)
from mazevec.api.lists import check_lists
from mazevec.api.marks import PartOfMasks, count_unmarked, warn_if_volume
from mazevec.errors import MazeError
from mazevec.model.answers import Paths, join_paths
from mazevec.model.items import has_rows
from mazevec.model.lazy import Lazy, is_lazy, open_lazy, outline
from mazevec.model.map import map_on
from mazevec.model.masks import as_grids

T = TypeVar("T")

_PART_BYTES = 1 << 25  # of a part's widest array
_ITEM_BYTES = 64  # for its ends and its steps
_GRIDS = "nearest", "labels", "masks"
_LISTS = "sources", "targets", "goals"


def any_lazy(*arguments: Any) -> bool:
    """Say whether a call is one for `run_in_parts`."""
    return any(map(is_lazy, arguments))


def run_in_parts(function: Callable[..., T], call: Call, names: Mapping[str, Any]) -> T:
    """Do a public function, given the `Call` that it made. `names` has all of its arguments."""
    given = {name: names[name] for name in inspect.signature(function).parameters}
    out = given.pop("out", None)
    check_apart(out, given.values())
    stacks = _sort_arguments(call, given)
    room = Lazy(out, "out") if is_lazy(out) else out
    if out is not None:
        check_writeable(out)
        if "dtype" in given and given["dtype"] is None:
            given["dtype"] = room.dtype

    def do(span: slice) -> Any:
        own = {name: stack[span] for name, stack in stacks.items()}
        if "nearest" in own:
            unmarked.append(count_unmarked(own["nearest"]))
            own["nearest"] = own["nearest"].view(PartOfMasks)
        if call.layers is not None and call.unpacked is None:
            own["walls"] = map_on(call.grid.cut_layers(span))
        try:
            return function(**given | own)
        except MazeError as error:
            word = "grid" if any(given.get(name) is not None for name in _LISTS) else "item"
            raise _renumber(error, word, span.start) from None

    unmarked: list[int] = []
    sample = do(slice(0, 0))  # with a batch, it has no items; it checks the options all the same
    if out is not None:
        check_out(room, call.batch + sample.shape[len(call.batch) :], sample.dtype)
    result: Any = out
    if not call.batch:
        if out is not None:
            out[0 : len(sample)] = sample
        result = sample if out is None else out
    elif isinstance(sample, Paths):
        spans = _cut(call, [*stacks.values()], None)
        result = join_paths([sample, *map(do, spans)], len(call.grid.shape))
    else:
        empty = _list_arrays(sample)
        rooms = {
            name: make_room((call.count, *a.shape[1:]), a.dtype) if out is None else out
            for name, a in empty.items()
        }
        for span in _cut(call, [*stacks.values(), *empty.values()], room):
            _write(rooms, span, do(span))
        result = rooms[""] if "" in rooms else dataclasses.replace(sample, **rooms)
    if "nearest" in stacks:
        warn_if_volume(sum(unmarked), stacks["nearest"].shape)
    answer: T = result
    return answer


def _sort_arguments(call: Call, given: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments that have a row for each item. In `given`, load the other lazy ones."""
    grid, ndim = call.grid, len(call.grid.shape)
    given |= zip(call.roles, call.endpoints, strict=True)
    stacks = {role: given[role] for role in call.roles if has_rows(given[role])}
    if call.layers is None:
        given["walls"] = map_on(grid)  # so that the parts share what is prepared
    elif call.unpacked is not None:
        stacks["walls"] = call.unpacked
    for name in (name for name in _GRIDS if given.get(name) is not None):
        values = open_lazy(given[name], name, ndim + 1)
        array = as_grids(outline(values), name, ndim=ndim, stack=True)
        whole = call.batch + grid.shape if name == "masks" else call.shape
        check_nearest(array.shape, whole, grid.shape, name)
        given[name] = values if isinstance(values, Lazy) else array
        stacks |= {name: given[name]} if array.ndim > ndim else {}
    for name in (name for name in _LISTS if given.get(name) is not None):
        values = open_lazy(given[name], name, 3)
        array = check_lists(outline(values), name.removesuffix("s"), call)
        given[name] = values if isinstance(values, Lazy) else array
        stacks |= {name: given[name]} if array.ndim == 3 else {}
    return stacks


def _cut(call: Call, arrays: list[Any], out: Any) -> Iterator[slice]:
    """Yield the parts. The arrays have a row for each item, or no rows at all."""
    widths = [array.dtype.itemsize * int(np.prod(array.shape[1:])) for array in arrays]
    if call.layers is not None:
        widths.append(call.grid.cells * (8 if call.grid.costs else 1))
    size, end = max(_PART_BYTES // max([_ITEM_BYTES, *widths]), 1), 0
    while (begin := end) < call.count:
        end = min(begin + size, call.count)
        if isinstance(out, Lazy):
            end = out.round_up(end)
        yield slice(begin, end)


def _list_arrays(answer: Any) -> dict[str, Any]:
    """Return the arrays of an answer that have a row for each item. A plain one has no name."""
    if isinstance(answer, np.ndarray):
        return {"": answer}
    names = (field.name for field in dataclasses.fields(answer))
    return {name: getattr(answer, name) for name in names if name != "moves"}


def _write(rooms: dict[str, Any], span: slice, answer: Any) -> None:
    for name, rows in _list_arrays(answer).items():
        rooms[name][span] = rows


def _renumber(error: MazeError, word: str, first: int) -> MazeError:
    """Count the item or the grid that an error names from the call's first, not the part's."""
    if named := re.match(rf"(?s){word} (\d+)(:.*)", str(error)):
        return MazeError(f"{word} {first + int(named[1])}{named[2]}")
    return error
