"""Reading mazes from lines of text."""

from collections.abc import Iterator

from mazevec.errors import MazeError
from mazevec.formats.cells import build_maze
from mazevec.formats.ends import gives_an_end
from mazevec.formats.layout import find_blocks
from mazevec.formats.options import Options
from mazevec.formats.page import Page
from mazevec.formats.stream import Fault
from mazevec.model.maze import Maze


def read_text(text: str, name: str, options: Options) -> Iterator[Maze | MazeError]:
    """Yield each maze, or the error that stands in its place."""
    page = Page(text, options)
    above = 0
    for block in find_blocks(page):
        if isinstance(block, Fault):
            yield block
            continue
        rows, lines = block.rectangle
        hinted = any(map(gives_an_end, page.lines[above : lines[0] - 1]))
        above = lines[-1]
        try:
            yield build_maze(rows, lines, page.alphabet, name, block.stated, corners=not hinted)
        except MazeError as error:
            yield error if getattr(error, "line", None) else Fault(str(error), lines[0])
