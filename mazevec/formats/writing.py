"""Writing mazes in formats that the readers accept. The mazes arrive as a stream of stacks."""

import contextlib
import gzip
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.choice import suffix_of
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.formats.spool import Spool
from mazevec.loading import loading
from mazevec.model.answers import Mazes
from mazevec.model.maze import Maze, grid_of

# A PNG's colours, for open cells, walls, the start and the goal.
_PALETTE = [255, 255, 255, 0, 0, 0, 0, 200, 0, 220, 0, 0]
_START_COLOUR = 2
_GOAL_COLOUR = 3


def write_text(stacks: Iterable[Mazes], out: IO[bytes]) -> None:
    """Write each maze under a header `ROWS COLS`."""
    for walls, start, goal in stacks:
        count, rows, cols = walls.shape
        header = np.frombuffer(f"{rows} {cols}\n".encode(), np.uint8)
        text = np.full((count, len(header) + rows * (cols + 1)), ord("\n"), np.uint8)
        text[:, : len(header)] = header
        cells = text[:, len(header) :].reshape(count, rows, cols + 1)[..., :cols]
        cells[...] = np.where(walls, np.uint8(ord("#")), np.uint8(ord(".")))
        cells[np.arange(count), *start.T] = ord("S")
        cells[np.arange(count), *goal.T] = ord("G")
        coincide = (start == goal).all(axis=1)
        if coincide.any():
            out.write(text[: coincide.argmax()].tobytes())
            raise MazeError("text cannot show a start that is also the goal; write .npz or .png")
        out.write(text.tobytes())


def _write_npy(stacks: Iterable[Mazes], count: int, out: IO[bytes]) -> None:
    """Write the walls. As in an `.npz` file, a single maze is not written as a stack."""
    for number, (walls, _, _) in enumerate(stacks):
        if number == 0:
            shape = (count, *walls.shape[1:]) if count > 1 else walls.shape[1:]
            header = {"descr": "|b1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(out, header)
        out.write(walls.tobytes())


def _write_npz(
    stacks: Iterable[Mazes], count: int, out: IO[bytes], name: str, announce: Callable[[str], None]
) -> None:
    with Spool(name) as spool:
        for stack in stacks:
            for key, array in zip(stack._fields, stack, strict=True):
                spool.extend(key, array if count > 1 else array[0])
        spool.save(out, announce)


def _only_maze(stacks: Iterable[Mazes], count: int, format_name: str) -> Maze:
    if count > 1:
        raise MazeError(f"{format_name} holds one maze; write several as .txt, .npz or .npy")
    ((walls, start, goal),) = stacks
    return Maze(walls[0], start[0], goal[0])


def _write_map(maze: Maze, out: IO[bytes]) -> None:
    cells = str(maze).translate(str.maketrans("#SG", "@.."))
    rows, cols = maze.shape
    out.write(f"type octile\nheight {rows}\nwidth {cols}\nmap\n{cells}\n".encode("ascii"))


def _write_png(maze: Maze, out: IO[bytes]) -> None:
    with loading:
        from PIL import Image, PngImagePlugin

    colours = grid_of(maze).unpack().view(np.uint8)
    colours[maze.goal] = _GOAL_COLOUR
    colours[maze.start] = _START_COLOUR
    image = Image.fromarray(colours)
    image.putpalette(_PALETTE)
    info = PngImagePlugin.PngInfo()
    info.add_text(WHOLE_GRID, "start" if maze.start == maze.goal else "ends")
    image.save(out, "PNG", pnginfo=info)


@contextlib.contextmanager
def _compressing(out: IO[bytes]) -> Iterator[Any]:
    """Yield a gzip stream with no `seek`, or zipfile would seek backward, which gzip cannot do."""
    with gzip.GzipFile("", "wb", 6, out, mtime=0) as compressed:
        yield SimpleNamespace(write=compressed.write, flush=lambda: None)


def write(
    stacks: Iterable[Mazes],
    count: int,
    out: IO[bytes],
    name: str,
    announce: Callable[[str], None] = lambda array: None,
) -> None:
    """Write `count` mazes in the format of `name`'s extension.

    For an `.npz` file, `announce` is called with the name of each array before it is written.
    """
    is_gzip = name.lower().endswith(".gz")
    with _compressing(out) if is_gzip else contextlib.nullcontext(out) as stream:
        match suffix_of(name):
            case "" | ".txt" | ".maze" | ".in":
                write_text(stacks, stream)
            case ".npy":
                _write_npy(stacks, count, stream)
            case ".npz":
                _write_npz(stacks, count, stream, name, announce)
            case ".map":
                _write_map(_only_maze(stacks, count, "a map"), stream)
            case ".png":
                _write_png(_only_maze(stacks, count, "a picture"), stream)
            case _:
                raise MazeError(f"{name}: mazes are written as .txt, .npz, .png, .npy or .map")
