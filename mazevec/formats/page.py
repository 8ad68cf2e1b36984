"""The lines of a text file, and what each one could be: blank, numbers, a title or a row."""

import re

from mazevec.formats.cells import EMPTY, Alphabet
from mazevec.formats.options import Options

_NUMBERS = re.compile(r"(?:(?:0|[1-9]\d{0,17})(?:[\s,;]+|\s*[x×]\s*|$)){1,4}", re.ASCII)
_WORD = re.compile(r"([^\W\d_])(?!\1)[^\W\d_]|[A-Za-z] ?= ?\d")  # two different letters, or N=2
_LABEL = re.compile(r"\W*[^\W\d_][a-z]{3,}\b")  # what follows it may be a number, as in Maze 1001
_GLANCE = 400  # characters that decide what a line is, so that a long row costs no more


class Page:
    """Lines are indexed from 0 here, and numbered from 1 in messages.

    Attributes:
        lines: Each line as it was written.
        cells: Each line as one character a cell, with spaces taken for padding.
        spaces_are_cells: Whether a space is open ground. If so, `spaced` gives a line's cells.
    """

    def __init__(self, text: str, options: Options) -> None:
        self.alphabet = alphabet = Alphabet(options)
        self.lines = text.split("\n")
        self.cells: list[str] = []
        self._split: dict[int, str] = {}
        if re.fullmatch(r'"?sep=."?\s*', self.lines[0][:_GLANCE]):
            self.lines[0] = ""
        if '"' in text or any(mark in text for mark in alphabet.separators):
            self._drop_labels()
            self.lines = [alphabet.unwrap(line) for line in self.lines]
            splits = enumerate(map(alphabet.split, self.lines))
            self._split = {at: cells for at, cells in splits if cells is not None}
        self.cells = [
            self._split[at].rstrip() if at in self._split else alphabet.unspace(line)
            for at, line in enumerate(self.lines)
        ]
        self.spaces_are_cells = " " in alphabet.roles or (
            options.open is None and self._only_spaces_can_be_open()
        )
        if self.spaces_are_cells:
            alphabet.roles[" "] = "open"

    def __len__(self) -> int:
        return len(self.lines)

    def spaced(self, at: int) -> str:
        """Return a line's cells where a space, or a spreadsheet's empty cell, is one."""
        return self._split[at].replace(EMPTY, " ") if at in self._split else self.lines[at]

    def is_split(self, at: int) -> bool:
        """Say whether the line has separators, which fix the place of every cell."""
        return at in self._split

    def next_filled(self, at: int) -> int:
        """Return the first line from `at` on that is not blank, or the length of the page."""
        while at < len(self) and not self.cells[at]:
            at += 1
        return min(at, len(self))

    def numbers(self, at: int) -> list[int]:
        """Return the one to four whole numbers that are all of a line; else an empty list."""
        if at >= len(self) or len(self.cells[at]) > _GLANCE:
            return []
        line = self.lines[at].replace('"', "").strip(" \t,;")
        whole = len(line) < 100 and _NUMBERS.fullmatch(line)
        return [int(number) for number in re.findall(r"\d+", line)] if whole else []

    def all_symbols(self, at: int) -> bool:
        """Say whether a line begins as a row does, with nothing but known symbols."""
        return set(self.cells[at][:_GLANCE]) - {EMPTY} <= self.alphabet.roles.keys()

    def is_prose(self, at: int) -> bool:
        """Say whether a line reads as words, or as a rule under them, and not as a damaged row."""
        if self.all_symbols(at):
            return False
        line, cells = self.lines[at][:_GLANCE], self.cells[at][:_GLANCE].replace(EMPTY, "")
        if _LABEL.match(line) and not re.match(r"(?i)\W*(true|false)", line):
            cells = re.sub(r"\d", "", cells)
        ground = sum(self.alphabet.roles.get(cell) in ("wall", "open") for cell in cells)
        if _WORD.search(re.sub(r"(?i)true|false", "", line)):
            return 2 * ground < len(cells)
        return not ground and not any(letter.isalnum() for letter in line)

    def could_be_row(self, at: int, width: int) -> bool:
        """Say whether a title could be a damaged row of a grid of that width."""
        if not self.spaces_are_cells:
            return len(self.cells[at]) == width
        line = self.spaced(at)
        stripped = line.rstrip()
        strewn = " " in stripped and not _WORD.search(line[:_GLANCE])  # marks on open ground
        return width in (len(line), len(stripped)) or (strewn and len(stripped) < width)

    def _only_spaces_can_be_open(self) -> bool:
        ground = self.alphabet.legend.symbols("open")
        solid = {*ground, *({"1"} - self.alphabet.legend.declared)}  # spaces part 1s, as in `1 S 1`
        seen = False
        for at, cells in enumerate(self.cells):
            has_solid = any(symbol in cells for symbol in (ground if self.is_split(at) else solid))
            if has_solid or (not seen and " " in self.spaced(at)):
                is_row = self.is_split(at) and len(cells) > 2 and self.all_symbols(at)
                if not is_row and (self.numbers(at) or self.is_prose(at)):
                    continue
                if has_solid:
                    return False
                seen = True
        # Rows of two 0s and 1s read as numbers, and were passed over above.
        rows = (at for at, cells in enumerate(self.cells) if cells and not self.numbers(at))
        return seen and any(not self.is_prose(at) for at in rows)

    def _drop_labels(self) -> None:
        """Blank the column numbers 0, 1, 2 ... that pandas writes, and cut off its row numbers."""
        separator = next((mark for mark in self.alphabet.separators if mark in self.lines[0]), None)
        if separator is None or "2" in self.alphabet.roles:
            return
        indexed = self.lines[0].startswith(separator)
        labels = self.lines[0].removeprefix(separator).split(separator)
        if len(labels) < 3 or labels != [str(col) for col in range(len(labels))]:
            return
        rows = [line for line in self.lines[1:] if line]
        if not indexed:
            self.lines[0] = ""
        elif all(row.startswith(f"{at}{separator}") for at, row in enumerate(rows)):
            self.lines = ["", *(line.partition(separator)[2] for line in self.lines[1:])]
