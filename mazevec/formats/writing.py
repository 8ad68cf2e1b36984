"""Writing mazes in forms that the readers take back."""

import gzip
import io
from collections.abc import Iterable
from typing import IO

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.choice import suffix_of
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.loading import loading
from mazevec.model.maze import Maze, grid_of


def write_text(mazes: Iterable[Maze], out: IO[bytes]) -> None:
    """Write each maze under its header `ROWS COLS`."""
    for maze in mazes:
        if maze.start == maze.goal:
            raise MazeError("text cannot show a start that is also the goal; write .npz or .png")
        out.write(f"{maze.shape[0]} {maze.shape[1]}\n{maze}\n".encode("ascii"))


def _write_arrays(mazes: Iterable[Maze], out: IO[bytes], suffix: str) -> None:
    """The arrays have a first axis only if there are several mazes."""
    columns = zip(*((grid_of(maze).unpack(), maze.start, maze.goal) for maze in mazes), strict=True)
    walls, start, goal = (np.array(column if column[1:] else column[0]) for column in columns)
    if suffix == ".npy":
        np.save(out, walls)
    else:
        np.savez(out, walls=walls, start=start, goal=goal)


def _single(mazes: Iterable[Maze], what: str) -> Maze:
    rest = iter(mazes)
    maze = next(rest)
    if next(rest, None) is not None:
        raise MazeError(f"{what} holds one maze; write several as .txt, .npz or .npy")
    return maze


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


def write(mazes: Iterable[Maze], out: IO[bytes], name: str) -> None:
    """Write mazes in the format that the extension of `name` stands for."""
    # A zip file is written with seeks, which gzip cannot do.
    plain = io.BytesIO() if name.lower().endswith(".gz") else None
    match suffix := suffix_of(name):
        case "" | ".txt" | ".maze" | ".in":
            write_text(mazes, plain or out)
        case ".npy" | ".npz":
            _write_arrays(mazes, plain or out, suffix)
        case ".map":
            _write_map(_single(mazes, "a map"), plain or out)
        case ".png":
            _write_png(_single(mazes, "a picture"), plain or out)
        case _:
            raise MazeError(f"{name}: mazes are written as .txt, .npz, .png, .npy or .map")
    if plain:
        out.write(gzip.compress(plain.getbuffer(), 6, mtime=0))
