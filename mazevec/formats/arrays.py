"""Reading mazes from NumPy arrays: two axes are one maze, and three a stack."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats.ends import Mark, names_an_end, place_ends
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.npy import Archive, Stored, open_array
from mazevec.formats.options import Options
from mazevec.formats.series import Bulk, Series
from mazevec.formats.stream import Fault
from mazevec.model.grid import pack
from mazevec.model.masks import Mask, check_shape
from mazevec.model.maze import Maze


@dataclass(frozen=True, slots=True)
class Stack(Series):
    """Layers `begin` to `end` of an array. One in a file is mapped anew for each use."""

    array: Stored | NDArray[Any]
    begin: int
    end: int
    first: int  # the number, in the file, of layer `begin`
    stated: dict[str, NDArray[np.int64]]  # for "start" and "goal": one cell a layer
    name: str
    options: Options

    def __len__(self) -> int:
        return self.end - self.begin

    @property
    def grid_cells(self) -> int:
        return int(self.array.shape[-2] * self.array.shape[-1])

    def cut(self, begin: int, end: int) -> Self:
        end = min(end, len(self))
        stated = {role: cells[begin:end] for role, cells in self.stated.items()}
        part = replace(self, first=self.first + begin, stated=stated)
        if isinstance(self.array, Stored):
            return replace(part, begin=self.begin + begin, end=self.begin + end)
        return replace(part, array=self._layers()[begin:end], begin=0, end=end - begin)

    def _layers(self) -> NDArray[Any]:
        array = self.array.load() if isinstance(self.array, Stored) else self.array
        return np.asarray(array[self.begin : self.end])

    def bulk(self) -> Bulk | None:
        layers = self._layers()
        if layers.dtype.kind in "US" or (self.options.start_mark, self.options.goal_mark) != (
            None,
            None,
        ):
            return None
        try:
            grid = pack(_classify(layers, Legend.of(self.options))[0])
        except MazeError:
            return None
        ends = np.empty((len(self), 4), np.int64)
        corner = grid.rows - 1, grid.cols - 1
        ends[:, :2] = self.options.start or self.stated.get("start", (0, 0))
        ends[:, 2:] = self.options.goal or self.stated.get("goal", corner)
        return Bulk(grid, True, ends)

    def __iter__(self) -> Iterator[Maze | MazeError]:
        for at, layer in enumerate(self._layers()):
            stated = {role: cells[at] for role, cells in self.stated.items()}
            try:
                yield _make_maze(layer, stated, self.name, self.options)
            except MazeError as error:
                yield MazeError(f"grid {self.first + at}: {error}")


def read_npy(stream: IO[bytes], path: str | None, name: str, options: Options) -> Maze | Stack:
    stored = open_array(stream, path)
    found = _interpret(stored, {}, name, options)
    stream.seek(stored.offset + stored.size)
    if stream.read(6) == np.lib.format.MAGIC_PREFIX:
        raise Fault("several arrays were saved into this one file; save them as one stack")
    return found


def read_npz(stream: IO[bytes], path: str | None, name: str, options: Options) -> Maze | Stack:
    """Take the only grid, or the one that `key` names, and the ends from `start` and `goal`."""
    archive = Archive(stream, path)
    key = options.key
    if key is None:
        others = [key for key in archive.names if not names_an_end(key)] or archive.names
        grids = (
            others if len(others) == 1 else [k for k in others if len(archive.open(k).shape) > 1]
        )
        key = grids[0] if len(grids) == 1 else None
    if key is None or key not in archive.names:
        raise Fault(f"name the array that holds the grid with --key: {', '.join(archive.names)}")
    stated = {}
    for other in archive.names:
        if other == key or options.has_ends or not _may_be_end(archive, other):
            continue
        role = other.removesuffix("s")
        if role not in ("start", "goal") or role in stated:
            raise Fault(
                f"the array {other!r} may hold an end of the maze; call the ends `start` and "
                "`goal`, or give --start ROW,COL and --goal ROW,COL"
            )
        stated[role] = archive.open(other).load()
    return _interpret(archive.open(key), stated, name, options)


def _may_be_end(archive: Archive, name: str) -> bool:
    """Beside a `start` and a `goal`, only a name raises doubt; without them, any pair does."""
    if names_an_end(name):
        return True
    if name in ("shape", "size") or {"start", "goal"} <= {n.rstrip("s") for n in archive.names}:
        return False
    try:
        stored = archive.open(name)
    except Fault:  # such as a pickle, which matters only if it is wanted
        return False
    return stored.shape[-1:] == (2,) and len(stored.shape) < 3 and stored.dtype.kind in "iu"


def _interpret(
    stored: Stored, stated: dict[str, NDArray[Any]], name: str, options: Options
) -> Maze | Stack:
    shape = stored.shape
    if len(shape) not in (2, 3):
        raise Fault(f"expected two axes for a maze or three for a stack, not the shape {shape}")
    if stored.dtype.kind not in "biufUS":
        raise Fault(f"expected an array of booleans, numbers or characters, not of {stored.dtype}")
    check_shape(*shape[-2:])
    if not shape[0]:
        raise Fault("the stack is empty")
    array = stored.load()
    wanted = (*shape[:-2], 2)
    for role, cells in stated.items():
        if cells.dtype.kind not in "iu" or cells.shape not in ((2,), wanted):
            raise Fault(
                f"`{role}` must be integers (row, col) of shape {wanted}, "
                f"not {cells.dtype} of shape {cells.shape}"
            )
        stated[role] = np.broadcast_to(cells.astype(np.int64) - bool(options.one_based), wanted)
    if len(shape) == 2:
        return _make_maze(np.asarray(array), stated, name, options)
    return Stack(stored if stored.path else array, 0, shape[0], 0, stated, name, options)


def _make_maze(
    array: NDArray[Any], stated: dict[str, NDArray[np.int64]], name: str, options: Options
) -> Maze:
    walls, marks = _classify(array, Legend.of(options))
    marks += [Mark(role, (int(cell[0]), int(cell[1]))) for role, cell in stated.items()]
    return place_ends(pack(walls), marks, options, name, corners=array.dtype.kind not in "US")


def _classify(array: NDArray[Any], legend: Legend) -> tuple[Mask, list[Mark]]:
    """Return the walls, and the first two cells of each mark."""
    if array.dtype == np.bool_ and not legend.declared:
        return array, []
    walls, known, marks = np.zeros(array.shape, np.bool_), np.zeros(array.shape, np.bool_), []
    for symbol, role in legend.roles.items():
        if array.dtype.kind in "US":
            matches = array == (symbol if array.dtype.kind == "U" else symbol.encode())
        elif symbol == "nan":
            matches = np.isnan(array)
        elif as_number(symbol) is not None or symbol in ("inf", "-inf"):
            matches = array == float(symbol)
        else:
            continue
        known |= matches
        if role == "wall":
            walls |= matches
        elif role != "open":
            marks += [Mark(role, tuple(c), symbol) for c in np.argwhere(matches)[:2].tolist()]
    if not known.all():
        raise Fault(
            f"the array holds {array.flat[known.argmin()]}, which may be a cost or a probability; "
            "say what its values mean with --wall, --open, --start-mark and --goal-mark"
        )
    return walls, marks
