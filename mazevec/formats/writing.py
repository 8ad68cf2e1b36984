"""Writing mazes in forms that the readers take back. They come as stacks, one after another."""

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


def write_text(stacks: Iterable[Mazes], out: IO[bytes]) -> None:
    """Write each maze under its header `ROWS COLS`."""
    for walls, start, goal in stacks:
        (count, rows, cols), alike = walls.shape, (start == goal).all(axis=1)
        header = np.frombuffer(f"{rows} {cols}\n".encode(), np.uint8)
        text = np.full((count, len(header) + rows * (cols + 1)), ord("\n"), np.uint8)
        text[:, : len(header)] = header
        cells = text[:, len(header) :].reshape(count, rows, cols + 1)[..., :cols]
        cells[...] = np.where(walls, np.uint8(ord("#")), np.uint8(ord(".")))
        cells[np.arange(count), *start.T], cells[np.arange(count), *goal.T] = b"SG"
        out.write(text[: alike.argmax() if alike.any() else count].tobytes())
        if alike.any():
            raise MazeError("text cannot show a start that is also the goal; write .npz or .png")


def _write_npy(stacks: Iterable[Mazes], count: int, out: IO[bytes]) -> None:
    """As in an archive, the array has a first axis only if there are several mazes."""
    for number, (walls, _, _) in enumerate(stacks):
        if not number:
            shape = (count,) * (count > 1) + walls.shape[1:]
            header = {"descr": "|b1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(out, header)
        out.write(walls.tobytes())


def _write_npz(
    stacks: Iterable[Mazes], count: int, out: IO[bytes], name: str, announce: Callable[[str], None]
) -> None:
    with Spool(name) as spool:
        for stack in stacks:
            for role, rows in zip(stack._fields, stack, strict=True):
                spool.extend(role, rows if count > 1 else rows[0])
        spool.save(out, announce)


def _single(stacks: Iterable[Mazes], count: int, what: str) -> Maze:
    if count > 1:
        raise MazeError(f"{what} holds one maze; write several as .txt, .npz or .npy")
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
    colours[maze.goal], colours[maze.start] = 3, 2
    image = Image.fromarray(colours)
    image.putpalette([255, 255, 255, 0, 0, 0, 0, 200, 0, 220, 0, 0])
    info = PngImagePlugin.PngInfo()
    info.add_text(WHOLE_GRID, "start" if maze.start == maze.goal else "ends")
    image.save(out, "PNG", pnginfo=info)


@contextlib.contextmanager
def _compressing(out: IO[bytes]) -> Iterator[Any]:
    """Yield a stream with no `seek`. A zip file would go back with it, which gzip cannot do."""
    with gzip.GzipFile("", "wb", 6, out, mtime=0) as packed:
        yield SimpleNamespace(write=packed.write, flush=lambda: None)


def write(
    stacks: Iterable[Mazes],
    count: int,
    out: IO[bytes],
    name: str,
    announce: Callable[[str], None] = lambda array: None,
) -> None:
    """Write `count` mazes as the extension of `name` says. An archive announces its arrays."""
    is_packed = name.lower().endswith(".gz")
    with _compressing(out) if is_packed else contextlib.nullcontext(out) as plain:
        match suffix_of(name):
            case "" | ".txt" | ".maze" | ".in":
                write_text(stacks, plain)
            case ".npy":
                _write_npy(stacks, count, plain)
            case ".npz":
                _write_npz(stacks, count, plain, name, announce)
            case ".map":
                _write_map(_single(stacks, count, "a map"), plain)
            case ".png":
                _write_png(_single(stacks, count, "a picture"), plain)
            case _:
                raise MazeError(f"{name}: mazes are written as .txt, .npz, .png, .npy or .map")
