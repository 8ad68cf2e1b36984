"""Splitting a line of text into cells.

A row is kept as a string with one character for each cell, so that string methods and NumPy can
process whole rows. A symbol of several characters, such as `255`, is replaced by a *stand-in*
character from Unicode's private use area.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import COST, EMPTY, OTHER_NUMBER, canonical_number
from mazevec.formats.series import Source
from mazevec.model.masks import check_shape

_FIRST_STAND_IN = 0xF0000
_MAX_STAND_INS = 4096
_NO_STAND_IN = "\ufffc"  # for symbols past that limit; it is reported as an unknown symbol
_LONG_LINE = 20  # characters, which is more than a header has
_BAND_CELLS = 1 << 16  # encoded at a time, so that they stay in the cache

# Numbers that cannot be mistaken for a row of digits.
_SINGLE_NUMBER = re.compile(r"-\d+|-?\d+\.\d*(e[+-]?\d+)?|true|false|-?inf|nan", re.IGNORECASE)
# Every number has a digit, or is a word such as `inf`, `nan`, `true` or `false`. It may be quoted.
_NOT_IN_NUMBERS = re.compile(r"""[^\d\sntf"']""", re.IGNORECASE)


class Alphabet(dict[Any, str]):
    """Maps a cell, as it is written, to its character. New spellings are added on first use.

    Attributes:
        stand_ins: The symbol that each stand-in character represents.
        roles: The legend's roles, by character.
        known: The characters that a valid row may have.
        separators: Those of semicolon, comma and tab that no option names as a symbol.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.options = source.options
        self.legend = source.legend
        self.stand_ins: dict[str, str] = {}
        self._characters: dict[str, str] = {}  # the inverse of `stand_ins`
        self._costs: list[float] = []
        self.roles: dict[str, str] = {}
        if self.legend.costs:
            self.roles = dict.fromkeys("0123456789" + COST, "open")
        elif self.legend.numbers_are_walls:
            self.roles = dict.fromkeys("0123456789" + OTHER_NUMBER, "wall")
        self.roles |= self.legend.roles
        for symbol in self.legend.declared:
            self.roles[self._character_for(symbol)] = self.roles.pop(symbol)
        self.known = frozenset([*self.roles, EMPTY])
        self.separators = "".join([mark for mark in ";,\t" if mark not in self.legend.declared])

    def __missing__(self, written: Any) -> str:
        token = unquote(str(written).strip()).strip()
        number = canonical_number(token)
        if number and len(number) > 1 and number not in self.legend.declared:
            if self.legend.costs:
                self._costs.append(float(number))  # there may be more costs than stand-ins
                return COST
            if self.legend.numbers_are_walls:
                return OTHER_NUMBER
        character = self._character_for(number or token or EMPTY)
        if len(self) < _MAX_STAND_INS:  # do not cache the numbers in a million titles
            self[written] = character
        return character

    def _character_for(self, symbol: str) -> str:
        if len(symbol) == 1:
            return symbol
        if symbol not in self._characters and len(self.stand_ins) < _MAX_STAND_INS:
            character = chr(_FIRST_STAND_IN + len(self.stand_ins))
            self._characters[symbol] = character
            self.stand_ins[character] = symbol
        return self._characters.get(symbol, _NO_STAND_IN)

    def take_costs(self) -> list[float]:
        """Return the value of each `COST` that was produced since the last call."""
        costs = self._costs
        self._costs = []
        return costs

    def join(self, cells: Iterable[Any]) -> str:
        """Return the row for some cells, as they are written."""
        return "".join(map(self.__getitem__, cells))

    def is_one_cell(self, token: str) -> bool:
        """Tell a single cell, such as `1.0`, from a row with no separators, such as `10`."""
        if len(token) < 2 or token in self.legend.declared:
            return True
        return bool(_SINGLE_NUMBER.fullmatch(token))

    def symbols_with_role(self, *roles: str) -> list[str]:
        return [symbol for symbol, role in self.roles.items() if role in roles]

    def find_separator(self, line: str) -> str | None:
        for separator in self.separators:
            if separator in line:
                return separator
        return None

    def split_delimited(self, line: str) -> str | None:
        """Return the cells of a line that has one of the `separators`, or None if it has none."""
        separator = self.find_separator(line)
        if separator is None:
            return None
        for gap in (separator, separator + " "):
            if cells := _slice_single_characters(line, gap):
                return cells
        return self.join(line.split(separator))

    def unwrap_single_field(self, line: str) -> str:
        """If a spreadsheet holds a whole row in one field, return that field; else the line."""
        field = line.strip(self.separators)
        if self.find_separator(field) or (field == line and '"' not in line):
            return line
        return line if self.is_one_cell(unquote(field).strip()) else unquote(field)

    def split_spaced(self, line: str) -> str:
        """Return the cells of a line in which spaces, if any, are only padding and separators."""
        line = line.strip()
        if " " in line or "\t" in line:
            if cells := _slice_single_characters(line, " "):
                return cells
            if len(line) > _LONG_LINE and self._single_symbols.fullmatch(line):
                return line.replace(" ", "")  # no word of it needs to be looked up
            return "".join(map(self._cells_of_word, line.split()))
        if line[:1] in ".#" and not self.legend.declared:  # most rows: neither quoted nor a number
            return line
        line = unquote(line)
        return self[line] if 1 < len(line) < 40 and self.is_one_cell(line) else line

    @functools.cached_property
    def _single_symbols(self) -> re.Pattern[str]:
        """Matches spaces, and symbols of which no number and no longer symbol can be made."""
        has_long_symbols = any(len(symbol) > 1 for symbol in self.legend.declared)
        symbols = [] if has_long_symbols else filter(_NOT_IN_NUMBERS.match, self.legend.roles)
        return re.compile(f"[ {re.escape(''.join(sorted(symbols)))}]*")

    def _cells_of_word(self, word: str) -> str:
        """A number or a known symbol is one cell. In any other word, each character is one."""
        cell = self[word]
        return cell if cell in self.roles or canonical_number(word) is not None else word

    def make_drawing(
        self, rows: Sequence[str], lines: Sequence[int], floors: int | None, **attributes: Any
    ) -> Drawing:
        """Return the drawing of some rows, given their line numbers. `floors` makes it a volume."""
        cells = encode_rows(rows, lines, len(rows[0]))
        cells = cells[None] if floors is None else cells.reshape(1, floors, -1, cells.shape[1])
        # Neither the corners nor the gaps are a safe default if a title seems to give endpoints.
        attributes.setdefault("allows_gaps", attributes["allows_corners"])
        return make_drawing(
            self.source, cells, lines=np.array([lines]), stand_ins=self.stand_ins, **attributes
        )


def unquote(token: str) -> str:
    """Remove one pair of quotes."""
    is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'"
    return token[1:-1] if is_quoted else token


def _slice_single_characters(line: str, gap: str) -> str | None:
    """The fast way to split a line of single characters with a gap such as `,` or `, ` between.

    Returns None if the line is not of that form.
    """
    cells = line[:: len(gap) + 1]
    gaps = len(cells) - 1
    if len(line) != len(cells) + gaps * len(gap) or " " in cells or gap[0] in cells:
        return None
    if len(gap) == 2 and line[2::3].count(" ") != gaps:
        return None
    return cells if line.count(gap[0]) == gaps else None


def encode(text: str) -> NDArray[Any]:
    """Return the code point of each character."""
    if text.isascii():
        return np.frombuffer(text.encode("ascii"), np.uint8)
    # An escape in JSON can produce half of a surrogate pair. It is kept, and reported as unknown.
    encoded = text.encode("utf-32", "surrogatepass")
    return np.frombuffer(encoded, np.uint32)[1:]  # drop the byte-order mark


def encode_rows(rows: Sequence[str], lines: Sequence[int], width: int) -> NDArray[Any]:
    """Check that all rows have this width, and return their code points as a 2-D array."""
    check_widths(rows, lines, width)
    check_shape(len(rows), width)
    height = 1 + _BAND_CELLS // width
    if len(rows) <= height:
        return encode("".join(rows)).reshape(-1, width)
    codes = np.empty(len(rows) * width, np.uint8 if all(map(str.isascii, rows)) else np.uint32)
    for top in range(0, len(rows), height):
        codes[top * width : (top + height) * width] = encode("".join(rows[top : top + height]))
    return codes.reshape(-1, width)


def check_widths(rows: Sequence[str], lines: Sequence[int], width: int) -> None:
    if set(map(len, rows)) == {width}:  # the usual case, with no Python loop
        return
    for row, line in zip(rows, lines, strict=True):
        if len(row) != width:
            raise wrong_width_error(len(row), width, line)


def wrong_width_error(found: int, width: int, line: int) -> ParseError:
    return ParseError(f"this row has {found} cells, but the grid is {width} wide", line)


def ambiguous_blank_line_error(line: int) -> ParseError:
    advice = "say which with --format several or --format grid"
    return ParseError(f"this blank line may separate two mazes or lie inside one; {advice}", line)
