"""The lines of a text, and what each one could be: blank, a few numbers, a title or a row."""

import re

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import COST, EMPTY, OTHER_NUMBER, UNDECODED, unknown_symbol_message
from mazevec.formats.text.cells import Alphabet
from mazevec.formats.text.labels import drop_labels

# One to four whole numbers, as in `2 3`, `2,3` or `2x3`.
_NUMBERS = re.compile(r"(?:(?:0|[1-9]\d{0,17})(?:[\s,;]+|\s*[x×]\s*|$)){1,4}", re.ASCII)
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"({_LETTER})(?!\1){_LETTER}|[A-Za-z] ?= ?\d")  # two different letters, or N=2
_LEADING_WORD = re.compile(rf"\W*{_LETTER}[a-z]{{3,}}\b")  # as in `Maze 1001`
_VALUE_WORD = r"(?i:true|false|\binf\b|\bnan\b)"  # words that are cells
_COMMENT = re.compile(r"(;+|//)( [^;]+|\d+)")
_SEPARATOR_LINE = re.compile(r'"?sep=."?\s*')  # Excel's

_SAMPLE = 400  # a line is judged by this many characters, so that a long row takes no longer
_MAX_GRID_LETTERS = 7  # the distinct characters in two rows of a grid that is written in letters


def _split_lines(text: str) -> list[str]:
    """Return the text's lines. If they are long, `find` is much faster than `split`."""
    if text.count("\n", 0, 10_000) > 10:
        return text.split("\n")
    lines = []
    begin = 0
    while (end := text.find("\n", begin)) >= 0:
        lines.append(text[begin:end])
        begin = end + 1
    return [*lines, text[begin:]]


class Lines:
    """A text, split into lines and cells. A line's index counts from 0, and its number from 1.

    Attributes:
        raw: Each line as it was written.
        cells: Each line with one character for each cell, and with spaces treated as padding.
        costs: Under `--as-costs`, the values of the `COST` characters in each line.
        delimited: The cells of each line that has commas, semicolons or tabs, by its index. Unlike
            `cells`, it keeps empty cells at the end.
        has_open_symbol: Whether this text, or an earlier part of it, has a visible symbol for open
            cells, such as `.` or 0.
        spaces_are_cells: Whether a space is a cell. If so, `with_spaces` gives a line's cells.
        may_have_labels: Whether a line was kept as a row that may be a table's column labels.
    """

    def __init__(self, text: str, alphabet: Alphabet, has_open_symbol: bool = False) -> None:
        self.alphabet = alphabet
        self.options = alphabet.options
        self.ndim = self.options.ndim or 2
        self.has_open_symbol = has_open_symbol
        self.raw = _split_lines(text)
        self.cells: list[str] = []
        self.costs: list[list[float]] = []
        self.delimited: dict[int, str] = {}
        self._numbers: dict[int, list[int]] = {}
        if _SEPARATOR_LINE.fullmatch(self.raw[0][:_SAMPLE]):
            self.raw[0] = ""
        self._comments = self._find_comments() if ";" in text or "/" in text else set()
        self.may_have_labels = drop_labels(self.raw, alphabet)
        self._split_into_cells('"' in text or alphabet.find_separator(text) is not None)

        if " " in alphabet.legend.declared:
            self.spaces_are_cells = True
        elif self.options.open is not None or has_open_symbol:
            self.spaces_are_cells = False
        else:
            self.spaces_are_cells = self._only_spaces_can_be_open()

    def __len__(self) -> int:
        return len(self.raw)

    def with_spaces(self, at: int) -> str:
        """Return a line's cells, counting each space or empty field as one."""
        return self.delimited[at].replace(EMPTY, " ") if at in self.delimited else self.raw[at]

    def next_filled(self, at: int) -> int:
        """Return the first line from `at` on that is not blank, or the number of lines."""
        while at < len(self.cells) and not self.cells[at]:
            at += 1
        return min(at, len(self.cells))

    def skip_titles(self, at: int) -> int:
        """Return the first line from `at` on that is neither blank nor a title."""
        at = self.next_filled(at)
        while at < len(self) and self.is_prose(at) and not self._starts_grid_of_letters(at):
            at = self.next_filled(at + 1)
        return at

    def numbers(self, at: int) -> list[int]:
        """Return a line's numbers if it is one to four whole numbers, or else an empty list."""
        return self._numbers.get(at, [])

    def all_symbols(self, at: int) -> bool:
        """Return whether a line begins with known symbols only, as a valid row does."""
        return self.alphabet.known.issuperset(self.cells[at][:_SAMPLE])

    def unknown_symbol_error(self, at: int) -> ParseError | None:
        """Build the error for the first unknown symbol of a line, if it has one."""
        for col, cell in enumerate(self.cells[at].lstrip()):
            if cell not in self.alphabet.roles and not cell.isspace():
                symbol = self.alphabet.stand_ins.get(cell, cell)
                return ParseError(unknown_symbol_message(symbol, col, self.alphabet.legend), at + 1)
        return None

    def is_prose(self, at: int) -> bool:
        """Return whether a line is words or an underline, as opposed to a row, valid or not."""
        if self.all_symbols(at):
            return False
        if at in self._comments:
            return True
        line = self.raw[at][:_SAMPLE]
        if UNDECODED in line and not _WORD.search(line):
            return False  # it may be a row of walls, such as DOS's blocks
        cells = self.cells[at][:_SAMPLE].replace(EMPTY, "")
        if _LEADING_WORD.match(line) and not re.match(rf"\W*{_VALUE_WORD}", line):
            # Digits after a word are not cells.
            cells = re.sub(rf"[\d{COST}{OTHER_NUMBER}]", "", cells)
        terrain_cells = sum(self.alphabet.roles.get(cell) in ("wall", "open") for cell in cells)
        if _WORD.search(re.sub(_VALUE_WORD, "", line)):
            return 2 * terrain_cells < len(cells)
        return terrain_cells == 0 and not any(character.isalnum() for character in line)

    def could_be_row(self, at: int, first_row: int, width: int) -> bool:
        """Return whether a title could be a damaged row of the grid that starts at `first_row`."""
        if at in self._comments:
            return False
        line = self.with_spaces(at)
        if not self.spaces_are_cells:
            # `Room 7` is a title if the rows below it have no spaces.
            is_title = re.search(r"\w\w +\d", line) and " " not in self.raw[first_row].strip()
            return len(self.cells[at]) == width and not is_title
        stripped = line.rstrip()
        if width in (len(line), len(stripped)):
            return True
        # A few marks among open cells, in a row whose trailing spaces were stripped.
        return len(stripped) < width and " " in stripped and not _WORD.search(line[:_SAMPLE])

    def _split_into_cells(self, may_be_table: bool) -> None:
        """Fill `cells`, `delimited`, `costs` and the numbers that `numbers` returns."""
        alphabet = self.alphabet
        for at, line in enumerate(self.raw):
            is_comment = at in self._comments
            fields = None
            if may_be_table and not is_comment:
                line = alphabet.unwrap_single_field(line)
                self.raw[at] = line
                fields = alphabet.split_delimited(line)
                if fields is not None:
                    self.delimited[at] = fields
                elif line.isspace() and at - 1 in self.delimited and self.all_symbols(at - 1):
                    self.raw[at] = ""  # in a table, a row of empty cells would have separators
            cells = alphabet.split_spaced(line) if fields is None else fields.rstrip()
            self.cells.append(cells)
            if alphabet.legend.costs:
                self.costs.append(alphabet.take_costs())
            if cells[:1] not in ".#" and len(cells) <= _SAMPLE and not is_comment:
                bare = line.replace('"', "").strip(" \t,;")
                if bare[:1].isdigit() and len(bare) < 100 and _NUMBERS.fullmatch(bare):
                    self._numbers[at] = list(map(int, re.findall(r"\d+", bare)))

    def _starts_grid_of_letters(self, at: int) -> bool:
        """Rows of unknown letters look like words, but are equally long and use few letters."""
        if at + 1 == len(self) or not self.is_prose(at + 1):
            return False
        upper, lower = self.raw[at : at + 2]
        return (
            len(upper) == len(lower)
            and any(map(str.isalpha, upper))
            and any(map(str.isalpha, lower))
            and len(set(upper + lower)) <= _MAX_GRID_LETTERS
        )

    def _only_spaces_can_be_open(self) -> bool:
        """Return whether the rows have spaces, and no other symbol for an open cell.

        If they do have another, this also sets `has_open_symbol`.
        """
        open_symbols = set(self.alphabet.symbols_with_role("open")) - {" "}
        # Without delimiters, a 1 also shows that spaces only separate cells, as in `1 S 1`.
        undelimited_symbols = open_symbols | ({"1"} - self.alphabet.legend.declared)
        has_spaces = False
        for at, cells in enumerate(self.cells):
            symbols = open_symbols if at in self.delimited else undelimited_symbols
            has_symbol = any(map(cells.__contains__, symbols))
            if not has_symbol and (has_spaces or " " not in self.with_spaces(at)):
                continue  # this line tells nothing new
            is_table_row = at in self.delimited and len(cells) > 2 and self.all_symbols(at)
            if not is_table_row and (self.numbers(at) or self.is_prose(at)):
                continue  # a header or a title
            if has_symbol:
                self.has_open_symbol = True
                return False
            has_spaces = True
        # Narrow rows of 0s and 1s look like headers and were skipped, so require some other row.
        rows = (at for at, cells in enumerate(self.cells) if cells and not self.numbers(at))
        return has_spaces and any(not self.is_prose(at) for at in rows)

    def _find_comments(self) -> set[int]:
        """A line such as `; 3` is a comment if the first other line below it has no semicolon."""
        if not {line[:1] for line in self.raw} & {";", "/"}:
            return set()
        comments = set()
        is_above_plain_line = False
        for at, line in reversed(list(enumerate(self.raw))):
            if is_above_plain_line and _COMMENT.fullmatch(line):
                comments.add(at)
            elif line.strip():
                is_above_plain_line = ";" not in line
        return comments
