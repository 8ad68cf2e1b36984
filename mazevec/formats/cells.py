"""Cutting a line of text into cells, and turning rows of cells into a maze.

A row is a string with one character a cell. A cell that is written with several, such as `255`,
gets a stand-in character.
"""

import re
from collections.abc import Sequence

import numpy as np

from mazevec.formats.ends import Mark, place_ends
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.options import Options
from mazevec.formats.stream import Fault
from mazevec.model.grid import pack
from mazevec.model.masks import check_shape
from mazevec.model.maze import Maze

EMPTY = "\x1f"  # a spreadsheet's empty cell; `str.strip` takes it for a space

_FIRST_STAND_IN, _STAND_INS = 0xF0000, 4096
_BAND_CELLS = 1 << 18  # compared at a time, so that they stay in the cache
_ONE_NUMBER = re.compile(r"-\d+|-?\d+\.\d*(e[+-]?\d+)?|true|false", re.IGNORECASE)


class Alphabet(dict[str, str]):
    """Maps a cell as it is written to its character, learning new spellings as they come."""

    def __init__(self, options: Options) -> None:
        self.options, self.legend = options, Legend.of(options)
        self._stand_ins: dict[str, str] = {}
        self.roles = {self._character(symbol): role for symbol, role in self.legend.roles.items()}
        self.separators = [mark for mark in ";,\t" if mark not in self.legend.declared]
        self._wrapping = re.compile(f'[{"".join(self.separators)}"]')

    def __missing__(self, written: str) -> str:
        token = unquote(written.strip()).strip()
        self[written] = self._character(as_number(token) or token or EMPTY)
        return self[written]

    def _character(self, symbol: str) -> str:
        if len(symbol) == 1:
            return symbol
        if len(self._stand_ins) >= _STAND_INS:  # none of these is a symbol, so one may serve all
            return self._stand_ins.get(symbol, "\ufffd")
        return self._stand_ins.setdefault(symbol, chr(_FIRST_STAND_IN + len(self._stand_ins)))

    def spell(self, character: str) -> str:
        """Return the symbol that a character stands for."""
        return next((s for s, c in self._stand_ins.items() if c == character), character)

    def is_one_cell(self, token: str) -> bool:
        """Tell a lone cell such as `1.0` from a row whose cells run together, such as `10`."""
        return len(token) < 2 or token in self.legend.declared or bool(_ONE_NUMBER.fullmatch(token))

    def split(self, line: str) -> str | None:
        """Return the cells of a line that has separators; None if it has none."""
        separator = next((mark for mark in self.separators if mark in line), None)
        if separator is None:
            return None
        for pitch in (separator, separator + " "):
            if (cells := _every_other(line, pitch)) is not None:
                return cells
        return "".join(map(self.__getitem__, line.split(separator)))

    def unwrap(self, line: str) -> str:
        """Return the row where a spreadsheet holds all of it in one field; else the line."""
        if not self._wrapping.search(line[:64] + line[-1:]):
            return line
        field = line.strip("".join(self.separators))
        if any(mark in field for mark in self.separators) or self.is_one_cell(
            unquote(field).strip()
        ):
            return line
        return unquote(field)

    def unspace(self, line: str) -> str:
        """Return the cells of a line in which spaces are only padding and separators."""
        line = line.strip()
        if " " not in line and "\t" not in line:
            line = unquote(line)
            return self[line] if 1 < len(line) < 40 and self.is_one_cell(line) else line
        if (cells := _every_other(line, " ")) is not None:
            return cells
        return "".join(map(self._word, line.split()))

    def _word(self, word: str) -> str:
        if self[word] in self.roles or as_number(word) is not None:
            return self[word]
        return word


def unquote(token: str) -> str:
    """Remove one pair of quotes."""
    quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'"
    return token[1:-1] if quoted else token


def _every_other(line: str, gap: str) -> str | None:
    """The quick way through a line of single characters with the same gap between them all."""
    cells = line[:: len(gap) + 1]
    gaps = len(cells) - 1
    if len(line) != len(cells) + gaps * len(gap) or " " in cells or gap[0] in cells:
        return None
    regular = all(line[k + 1 :: len(gap) + 1] == mark * gaps for k, mark in enumerate(gap))
    return cells if regular else None


def build_maze(
    rows: Sequence[str],
    lines: Sequence[int],
    alphabet: Alphabet,
    name: str,
    stated: Sequence[Mark] = (),
    *,
    corners: bool = True,
) -> Maze:
    """Make a maze of rows, which came from `lines` of the file.

    `stated` are ends that the file gives beside the grid. `corners` lets a grid of numbers do
    without ends.
    """
    width = len(rows[0])
    for row, line in zip(rows, lines, strict=True):
        if len(row) != width:
            raise ragged(len(row), width, line)
    check_shape(len(rows), width)
    walls = np.zeros((len(rows), width), np.bool_)
    marks = list(stated)
    first_seen: dict[str, int] = {}
    height = max(1, _BAND_CELLS // width)
    for top in range(0, len(rows), height):
        text = "".join(rows[top : top + height])
        if text.isascii():
            codes = np.frombuffer(text.encode("ascii"), np.uint8)
        else:
            codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        band, known = walls[top : top + height].reshape(-1), 0
        for symbol, role in alphabet.roles.items():
            if (at := text.find(symbol)) < 0:
                continue
            first_seen.setdefault(symbol, lines[top + at // width])
            matches = codes == ord(symbol)
            known += int(np.count_nonzero(matches))
            if role == "wall":
                band |= matches
            elif role != "open":
                for at in np.flatnonzero(matches)[:2].tolist():
                    row, col = top + at // width, at % width
                    marks.append(Mark(role, (row, col), alphabet.spell(symbol), lines[row]))
        if known < len(text):
            at = int(np.isin(codes, [ord(symbol) for symbol in alphabet.roles]).argmin())
            raise unknown_symbol(alphabet.spell(text[at]), at % width, lines[top + at // width])

    _check_one_kind(first_seen, alphabet)
    numeric = all(as_number(alphabet.spell(symbol)) is not None for symbol in first_seen)
    return place_ends(pack(walls), marks, alphabet.options, name, corners=corners and numeric)


def _check_one_kind(first_seen: dict[str, int], alphabet: Alphabet) -> None:
    """A digit among `.` and `#` may be a cost or a door, so it is not taken for a wall unasked."""
    usual = [symbol for symbol in first_seen if symbol not in alphabet.legend.declared]
    digit = next((symbol for symbol in usual if symbol in "01"), None)
    drawn = next((symbol for symbol in usual if symbol in ".#█"), None)
    if digit and drawn:
        raise Fault(
            f"the grid mixes {digit!r} with {drawn!r}; say what they mean with --wall and --open",
            max(first_seen[digit], first_seen[drawn]),
        )


def ragged(cells: int, width: int, line: int) -> Fault:
    return Fault(f"this row has {cells} cells, but the grid is {width} wide", line)


def unclear_blank(line: int) -> Fault:
    return Fault(
        "this blank line may part two mazes or lie inside one; "
        "say which with --format several or --format grid",
        line,
    )


def unknown_symbol(symbol: str, col: int, line: int | None) -> Fault:
    if symbol in (EMPTY, " "):
        return Fault(f"cell {col + 1} is empty; if empty cells are open, give --open ' ,.,0'", line)
    return Fault(
        f"unknown symbol {symbol[:20]!r} in cell {col + 1}; say what it means with --wall, --open, "
        "--start-mark or --goal-mark (part several symbols with commas)",
        line,
    )
