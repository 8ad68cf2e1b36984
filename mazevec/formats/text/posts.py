"""Reading mazes that are drawn with posts, and walls between their cells: `+---+` or `o-o`."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.errors import ParseError, locate
from mazevec.formats.legend import Ground
from mazevec.formats.series import Bulk
from mazevec.formats.text.lines import Lines
from mazevec.model.endpoints import Indices, locate_endpoint
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze
from mazevec.model.thin import ThinMaze, refuse_map

_TOP = re.compile(r"(?=.*-) *([+o.])(?:(?:-+| +)\1)+\s*")
_LOOSE_ROW = re.compile(r" *\|(?!.*\w\w)")


@dataclass
class ThinWallDrawing(Drawing):
    """A drawing of the cells, and the walls between them."""

    between: Any = None  # the walls of the lattice, but for those on cells

    def bulks(self) -> Iterator[Bulk]:
        return iter(())  # a bulk would leave out the walls between

    def maps(self) -> Iterator[Grid]:
        raise locate(refuse_map(), self.name)

    def _make_maze(
        self, ground: Ground, at: int, starts: Indices, goals: Indices, by_corner: bool
    ) -> Maze:
        for role, cell in (("start", starts[0]), ("goal", goals[0])):
            locate_endpoint(self._pack(ground, at), tuple(cell.tolist()), role)  # complain in cells
        walls = self.between[None].copy()
        walls[:, ::2, ::2] = ground.walls
        lattice = ground._replace(walls=walls)
        return ThinMaze(super()._make_maze(lattice, at, 2 * starts, 2 * goals, by_corner))


def find_posts(lines: Lines) -> list[range]:
    """Return the lines of each such maze; none if a boxed title heads an ordinary grid."""
    spans: list[range] = []
    at, written = 0, lines.written
    while at < len(lines):
        end = at + 1
        if top := _TOP.fullmatch(written[at]):
            posts = re.compile(rf"[ -]*[{top[1]}][ {top[1]}-]*\s*")
            while end + 1 < len(lines) and posts.fullmatch(written[end + 1]):
                sealed = all(written[k].count(top[1] + " ") <= 1 for k in (end - 1, end + 1))
                if end > at + 1 and "|" not in written[end] and sealed:
                    break  # it is no row, but lies between two mazes
                end += 2
        if any("|" in line for line in written[at:end]) and end > at + 1:
            if spans and not spans[-1] and spans[-1].start == at - 1:
                spans.pop()  # this maze will complain of that row
            spans.append(range(at, end))
        elif lines.cells[at] and lines.all_symbols(at) and not lines.numbers(at):
            return []
        elif _LOOSE_ROW.match(written[at]) and not (spans and spans[-1].stop == at):
            spans.append(range(at, at))  # all that is left of a maze, which must not go unnoticed
        at = end
    return spans if any(spans) else []


def read_posts(lines: Lines, span: range) -> ThinWallDrawing:
    source, top = lines.alphabet.source, lines.written[span.start].rstrip()
    if source.options.find_movement(2).diagonal or source.options.as_costs:
        raise ParseError("walls between cells allow neither diagonals nor costs")
    if source.options.is_spaced:
        raise ParseError("walls between cells allow no spacing")
    for at in (span.start - 1, span.stop):
        if 0 <= at < len(lines) and "|" in lines.written[at]:
            raise ParseError("this row needs a whole line of posts above and below it", at + 1)
    posts = [col for col, mark in enumerate(top) if mark not in " -"]
    rows, between = [], []
    for at in span:
        line, is_row = lines.written[at].rstrip().ljust(len(top)), (at - span[0]) % 2
        gaps = [line[left + 1 : right] for left, right in itertools.pairwise(posts)]
        marks, cells = [line[col] for col in posts], [gap.strip() or " " for gap in gaps]
        whole = ("|" not in gap if is_row else {*gap} in ({" "}, {"-"}) for gap in gaps)
        outside = line[: posts[0]].strip() + line[len(top) :]
        if outside or not all(whole) or {*marks} - {" ", "|" if is_row else top[-1]}:
            raise ParseError("this line does not fit the posts of the maze's first line", at + 1)
        if is_row and len(longest := max(cells, key=len)) > 1:
            raise ParseError(f"a cell is blank or holds one symbol, not {longest[:20]!r}", at + 1)
        rows += ["".join(cells)] * is_row
        walls = np.ones(2 * len(posts) - 1, np.bool_)
        walls[1 - is_row :: 2] = [mark != " " for mark in (marks if is_row else cells)]
        between.append(walls)
    drawing = lines.alphabet.draw(rows, [at + 1 for at in span[1::2]], None, corners=False)
    legend = source.legend._replace(roles=source.legend.roles | {" ": "open"})
    return ThinWallDrawing(
        **vars(replace(drawing, legend=legend)), between=np.array(between)[1:-1, 1:-1]
    )
