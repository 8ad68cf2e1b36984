"""Reading mazes that are drawn with posts, and have their walls between the cells.

    +---+---+
    | S | G |        .#.      Such a maze is solved on a *lattice*, shown on the right. That is a
    +   +   +        .#.      grid with a cell for each of the maze's cells, for each gap between
    |       |        ...      two of them, and for each inner post.
    +---+---+

A post may also be `o` or `.`.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mazevec.formats.classify import Terrain
from mazevec.formats.drawing import Drawing
from mazevec.formats.endpoints import mentions_endpoint
from mazevec.formats.errors import ParseError, locate
from mazevec.formats.series import Bulk
from mazevec.formats.text.lines import Lines
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices, locate_endpoint
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze
from mazevec.model.thin import ThinMaze, refuse_map

_TOP_LINE = re.compile(r"(?=.*-) *([+o.])(?:(?:-+| +)\1)+\s*")  # its group is the post
_ROW_OF_CELLS = re.compile(r" *\|(?!.*\w\w)")  # starts with `|`, and has no words
_NEARBY_LINES = 4  # the lines above and below a maze that may give its endpoints in words


@dataclass
class ThinWallDrawing(Drawing):
    """A drawing of the cells, together with the walls between them."""

    lattice: Any = None  # its walls, but for those on the maze's own cells
    gaps: Sequence[Cell] = ()  # the cell inside each gap in the outer wall, in reading order

    def _find_gaps(self, walls: Mask) -> list[Cell]:
        return list(self.gaps)

    def bulks(self) -> Iterator[Bulk]:
        return iter(())  # a `Bulk` cannot hold walls between cells

    def maps(self) -> Iterator[Grid]:
        raise locate(refuse_map(), self.name)

    def _make_maze(
        self, terrain: Terrain, at: int, starts: Indices, goals: Indices, uses_corners: bool
    ) -> Maze:
        # Check the endpoints first, so that an error gives the user's coordinates.
        cells = self._pack(terrain, at)
        locate_endpoint(cells, tuple(starts[0].tolist()), "start")
        locate_endpoint(cells, tuple(goals[0].tolist()), "goal")
        walls = self.lattice[None].copy()
        walls[:, ::2, ::2] = terrain.unpack()
        lattice = terrain._replace(walls=walls)
        maze = super()._make_maze(lattice, at, 2 * starts, 2 * goals, uses_corners)
        assert isinstance(maze, Maze)  # faces were refused
        return ThinMaze(maze)


def find_post_mazes(lines: Lines) -> list[range]:
    """Return the lines of each such maze. An empty range marks a stray row, which is an error.

    If the text has an ordinary row too, the posts are only a box round a title: return nothing.
    """
    spans: list[range] = []
    at = 0
    while at < len(lines):
        end = _find_end_of_maze(lines.raw, at)
        if end > at + 1 and any("|" in line for line in lines.raw[at:end]):
            if spans and not spans[-1] and spans[-1].start == at - 1:
                spans.pop()  # reading this maze reports the stray row directly above it
            spans.append(range(at, end))
        elif lines.cells[at] and lines.all_symbols(at) and not lines.numbers(at):
            return []
        elif _ROW_OF_CELLS.match(lines.raw[at]) and not (spans and spans[-1].stop == at):
            spans.append(range(at, at))
        at = end
    return spans if any(spans) else []


def _find_end_of_maze(raw: list[str], at: int) -> int:
    """Return the line after the maze that starts at line `at`, or `at + 1` if none starts there."""
    end = at + 1
    top = _TOP_LINE.fullmatch(raw[at])
    if top is None:
        return end
    post = top[1]
    line_of_posts = re.compile(rf"[ -]*[{post}][ {post}-]*\s*")
    while end + 1 < len(raw) and line_of_posts.fullmatch(raw[end + 1]):
        # A line with no `|` between two outer walls is not a row, but a gap between two mazes.
        are_outer_walls = all(raw[line].count(post + " ") <= 1 for line in (end - 1, end + 1))
        if end > at + 1 and "|" not in raw[end] and are_outer_walls:
            break
        end += 2
    return end


def read_post_maze(lines: Lines, span: range) -> ThinWallDrawing:
    source = lines.alphabet.source
    if source.options.find_movement(2).diagonal or source.options.as_costs:
        raise ParseError("walls between cells allow neither diagonals nor costs")
    if source.options.is_spaced:
        raise ParseError("walls between cells allow no spacing")
    if source.options.uses_edges:
        raise ParseError("walls between cells allow neither wrap nor a face as an endpoint")
    for at in (span.start - 1, span.stop):
        if 0 <= at < len(lines) and "|" in lines.raw[at]:
            raise ParseError("this row needs a whole line of posts above and below it", at + 1)

    top = lines.raw[span.start].rstrip()
    post_cols = [col for col, character in enumerate(top) if character not in " -"]
    rows = []
    lattice = np.ones((len(span), 2 * len(post_cols) - 1), np.bool_)  # with the outer wall
    for index, at in enumerate(span):
        is_row = index % 2 == 1  # rows of cells alternate with lines of posts
        line = lines.raw[at].rstrip().ljust(len(top))
        at_posts = [line[col] for col in post_cols]
        gaps = [line[left + 1 : right] for left, right in itertools.pairwise(post_cols)]
        if is_row:
            fits = set(at_posts) <= {" ", "|"} and not any("|" in gap for gap in gaps)
        else:
            fits = set(at_posts) <= {" ", top[-1]} and all(set(g) in ({" "}, {"-"}) for g in gaps)
        outside = line[: post_cols[0]].strip() + line[len(top) :]
        if outside or not fits:
            raise ParseError("this line does not fit the posts of the maze's first line", at + 1)

        contents = [gap.strip() or " " for gap in gaps]
        if is_row:
            longest = max(contents, key=len)
            if len(longest) > 1:
                cause = f"a cell is blank or holds one symbol, not {longest[:20]!r}"
                raise ParseError(cause, at + 1)
            rows.append("".join(contents))
            lattice[index, ::2] = [character != " " for character in at_posts]
        else:
            lattice[index, 1::2] = [content != " " for content in contents]

    line_numbers = [at + 1 for at in span[1::2]]
    nearby = lines.raw[max(span.start - _NEARBY_LINES, 0) : span.stop + _NEARBY_LINES]
    allows_gaps = not any(map(mentions_endpoint, nearby))
    drawing = lines.alphabet.make_drawing(
        rows, line_numbers, None, allows_corners=False, allows_gaps=allows_gaps
    )
    legend = source.legend._replace(roles=source.legend.roles | {" ": "open"})
    attributes = vars(replace(drawing, legend=legend))
    return ThinWallDrawing(**attributes, lattice=lattice[1:-1, 1:-1], gaps=_find_entrances(lattice))


def _find_entrances(lattice: Mask) -> list[Cell]:
    """Return the cell inside each gap in the outer wall of a lattice that includes that wall."""
    outer_gaps = ~lattice
    outer_gaps[1:-1, 1:-1] = False
    inside = np.clip(np.argwhere(outer_gaps), 1, np.subtract(lattice.shape, 2))
    return [(row // 2, col // 2) for row, col in inside.tolist()]
