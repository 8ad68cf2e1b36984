"""Writing mazes in forms that the readers take back."""

import gzip
import io
from collections.abc import Callable, Iterable
from typing import IO

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.choice import WHOLE_GRID, suffix_of
from mazevec.loading import loading
from mazevec.model.maze import Maze, grid_of


def write_text(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    """Write each maze under its header `ROWS COLS`."""
    for maze in mazes:
        if maze.start == maze.goal:
            raise MazeError("text cannot show a start that is also the goal; write .npz or .png")
        out.write(f"{maze.shape[0]} {maze.shape[1]}\n{maze}\n".encode("ascii"))


def _arrays(mazes: Iterable[Maze]) -> list[np.ndarray]:
    """Return walls, starts and goals, with a first axis only if there are several mazes."""
    columns = zip(*((grid_of(maze).unpack(), maze.start, maze.goal) for maze in mazes), strict=True)
    return [np.array(column if len(column) > 1 else column[0]) for column in columns]


def _write_npy(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    np.save(out, _arrays(mazes)[0])


def _write_npz(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    walls, start, goal = _arrays(mazes)
    np.savez(out, walls=walls, start=start, goal=goal)


def _single(mazes: Iterable[Maze], what: str) -> Maze:
    rest = iter(mazes)
    maze = next(rest)
    if next(rest, None) is not None:
        raise MazeError(f"{what} holds one maze; write several as .txt, .npz or .npy")
    return maze


def _write_map(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    maze = _single(mazes, "a map")
    cells = str(maze).translate(str.maketrans("#SG", "@.."))
    rows, cols = maze.shape
    out.write(f"type octile\nheight {rows}\nwidth {cols}\nmap\n{cells}\n".encode("ascii"))


def _write_png(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    with loading:
        from PIL import Image, PngImagePlugin

    maze = _single(mazes, "a picture")
    colours = grid_of(maze).unpack().view(np.uint8)
    colours[maze.goal], colours[maze.start] = 3, 2
    image = Image.fromarray(colours)
    image.putpalette([255, 255, 255, 0, 0, 0, 0, 200, 0, 220, 0, 0])
    info = PngImagePlugin.PngInfo()
    info.add_text(WHOLE_GRID, "start" if maze.start == maze.goal else "ends")
    image.save(out, "PNG", pnginfo=info)


_WRITERS: dict[str, Callable[[Iterable[Maze], IO[bytes]], None]] = {
    "": write_text,
    ".txt": write_text,
    ".maze": write_text,
    ".in": write_text,
    ".npy": _write_npy,
    ".npz": _write_npz,
    ".map": _write_map,
    ".png": _write_png,
}


def write(mazes: Iterable[Maze], out: IO[bytes], name: str) -> None:
    """Write mazes in the format that the extension of `name` stands for."""
    writer = _WRITERS.get(suffix_of(name))
    if writer is None:
        raise MazeError(f"{name}: mazes are written as .txt, .npz, .png, .npy or .map")
    if name.lower().endswith(".gz"):
        plain = io.BytesIO()  # a zip file is written with seeks, which gzip cannot do
        writer(mazes, plain)
        out.write(gzip.compress(plain.getbuffer(), 6, mtime=0))
    else:
        writer(mazes, out)
