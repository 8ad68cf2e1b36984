"""Cutting a line of text into cells.

A row is a string with one character a cell. A cell that is written with several, such as `255`,
gets a stand-in character.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import COST, EMPTY, as_number
from mazevec.formats.series import Source
from mazevec.model.masks import check_shape

_FIRST_STAND_IN, _STAND_INS = 0xF0000, 4096
_ONE_NUMBER = re.compile(r"-\d+|-?\d+\.\d*(e[+-]?\d+)?|true|false|-?inf|nan", re.IGNORECASE)


class Alphabet(dict[Any, str]):
    """Maps a cell as it is written to its character, learning new spellings as they come."""

    def __init__(self, source: Source) -> None:
        self.source, self.options, self.legend = source, source.options, source.legend
        self.stand_ins: dict[str, str] = {}  # the symbol for each
        self._characters: dict[str, str] = {}
        self._costs: list[float] = []
        self.roles = dict.fromkeys("0123456789" + COST if self.legend.costs else "", "open")
        self.roles |= self.legend.roles
        for symbol in self.legend.declared:
            self.roles[self._character(symbol)] = self.roles.pop(symbol)
        self.known = frozenset([*self.roles, EMPTY])
        self.separators = "".join([mark for mark in ";,\t" if mark not in self.legend.declared])

    def __missing__(self, written: Any) -> str:
        token = unquote(str(written).strip()).strip()
        number = as_number(token)
        if self.legend.costs and number and len(number) > 1 and number not in self.legend.declared:
            self._costs.append(float(number))  # there may be more costs than characters
            return COST
        character = self._character(number or token or EMPTY)
        if len(self) < _STAND_INS:  # the numbers in a million titles are not worth keeping
            self[written] = character
        return character

    def _character(self, symbol: str) -> str:
        if len(symbol) > 1 and symbol not in self._characters and len(self.stand_ins) < _STAND_INS:
            self._characters[symbol] = character = chr(_FIRST_STAND_IN + len(self.stand_ins))
            self.stand_ins[character] = symbol
        return symbol if len(symbol) == 1 else self._characters.get(symbol, "\ufffd")

    def take_costs(self) -> list[float]:
        """Return the value of each `COST` that was handed out since the last call."""
        costs, self._costs = self._costs, []
        return costs

    def join(self, cells: Iterable[Any]) -> str:
        return "".join(map(self.__getitem__, cells))

    def is_one_cell(self, token: str) -> bool:
        """Tell a lone cell such as `1.0` from a row whose cells run together, such as `10`."""
        return len(token) < 2 or token in self.legend.declared or bool(_ONE_NUMBER.fullmatch(token))

    def list_symbols(self, *roles: str) -> list[str]:
        return [symbol for symbol, role in self.roles.items() if role in roles]

    def find_separator(self, line: str) -> str | None:
        for mark in self.separators:
            if mark in line:
                return mark
        return None

    def split(self, line: str) -> str | None:
        """Return the cells of a line that has separators; None if it has none."""
        if (separator := self.find_separator(line)) is None:
            return None
        quick = _every_other(line, separator) or _every_other(line, separator + " ")
        return quick or self.join(line.split(separator))

    def unwrap(self, line: str) -> str:
        """Return the row where a spreadsheet holds all of it in one field; else the line."""
        field = line.strip(self.separators)
        if self.find_separator(field) or (field == line and '"' not in line):
            return line
        return line if self.is_one_cell(unquote(field).strip()) else unquote(field)

    def unspace(self, line: str) -> str:
        """Return the cells of a line in which spaces are only padding and separators."""
        line = line.strip()
        if " " in line or "\t" in line:
            return _every_other(line, " ") or "".join(map(self._word, line.split()))
        if line[:1] in ".#" and not self.legend.declared:  # most rows: neither quoted nor a number
            return line
        line = unquote(line)
        return self[line] if 1 < len(line) < 40 and self.is_one_cell(line) else line

    def _word(self, word: str) -> str:
        cell = self[word]
        return cell if cell in self.roles or as_number(word) is not None else word

    def draw(
        self, rows: Sequence[str], lines: Sequence[int], floors: int | None, **details: Any
    ) -> Drawing:
        """Return the drawing of rows, on one floor or more, that stand on these lines."""
        cells = encode_rows(rows, lines, len(rows[0]))
        cells = cells[None] if floors is None else cells.reshape(1, floors, -1, cells.shape[1])
        details |= {"lines": np.array([lines]), "stand_ins": self.stand_ins}
        return draw(self.source, cells, **details)


def unquote(token: str) -> str:
    """Remove one pair of quotes."""
    quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'"
    return token[1:-1] if quoted else token


def _every_other(line: str, gap: str) -> str | None:
    """The quick way through a line of single characters with a gap such as `,` or `, `."""
    cells = line[:: len(gap) + 1]
    gaps = len(cells) - 1
    if len(line) != len(cells) + gaps * len(gap) or " " in cells or gap[0] in cells:
        return None
    padded = len(gap) == 1 or line[2::3] == " " * gaps
    return cells if padded and line.count(gap[0]) == gaps else None


def encode(text: str) -> NDArray[Any]:
    """Return the code of each character."""
    if text.isascii():
        return np.frombuffer(text.encode("ascii"), np.uint8)
    return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.uint32)[1:]  # less its mark


def encode_rows(rows: Sequence[str], lines: Sequence[int], width: int) -> NDArray[Any]:
    check_widths(rows, lines, width)
    check_shape(len(rows), width)
    height = 1 + (1 << 16) // width  # a band that stays in the cache
    if len(rows) <= height:
        return encode("".join(rows)).reshape(-1, width)
    codes = np.empty(len(rows) * width, np.uint8 if all(map(str.isascii, rows)) else np.uint32)
    for top in range(0, len(rows), height):
        codes[top * width : (top + height) * width] = encode("".join(rows[top : top + height]))
    return codes.reshape(-1, width)


def check_widths(rows: Sequence[str], lines: Sequence[int], width: int) -> None:
    for row, line in zip(rows, lines, strict=True) if {*map(len, rows)} != {width} else ():
        if len(row) != width:
            raise ParseError(f"this row has {len(row)} cells, but the grid is {width} wide", line)


def unclear_blank(line: int) -> ParseError:
    advice = "say which with --format several or --format grid"
    return ParseError(f"this blank line may part two mazes or lie inside one; {advice}", line)
