"""The lines of a text, and what each one could be: blank, numbers, a title or a row."""

import re

from mazevec.formats.legend import BLOCKS, EMPTY
from mazevec.formats.text.cells import Alphabet
from mazevec.formats.text.labels import drop_labels

_NUMBERS = re.compile(r"(?:(?:0|[1-9]\d{0,17})(?:[\s,;]+|\s*[x×\udcd7]\s*|$)){1,4}", re.ASCII)
_LETTER = r"(?:[^\W\d_]|[\udcc0-\udcda\udcdc-\udcff])"  # or a byte that was not UTF-8
_WORD = re.compile(rf"({_LETTER})(?!\1){_LETTER}|[A-Za-z] ?= ?\d")  # two different letters, or N=2
_LABEL = re.compile(rf"\W*{_LETTER}[a-z]{{3,}}\b")  # a number may follow it, as in Maze 1001
_VALUE = r"(?i:true|false|\binf\b|\bnan\b)"
_COMMENT = re.compile(r"(;+|//)( [^;]+|\d+)")
_OLD_BYTE = re.compile("[\udc80-\udcff]")  # of an old code page
_SEPARATOR_LINE = re.compile(r'"?sep=."?\s*')
_GLANCE = 400  # characters that decide what a line is, so that a long row costs no more


def _split_lines(text: str) -> list[str]:
    """Split at line ends. Over long lines `find` is much quicker than `split`."""
    if text.count("\n", 0, 10_000) > 10:
        return text.split("\n")
    lines, begin = [], 0
    while (end := text.find("\n", begin)) >= 0:
        lines.append(text[begin:end])
        begin = end + 1
    return [*lines, text[begin:]]


class Lines:
    """Lines are indexed from 0 here, and numbered from 1 in messages.

    Attributes:
        written: Each line as it was written.
        cells: Each line as one character a cell, with spaces taken for padding.
        costs: For each line, the value of each `COST` in it.
        split: The cells of each line that has separators, which fix the place of every cell.
        solid: Whether this text, or some before it, has a symbol for open ground.
        spaces_are_cells: Whether a space is a cell. If so, `spaced` gives a line's cells.
    """

    def __init__(self, text: str, alphabet: Alphabet, solid: bool = False) -> None:
        self.alphabet, self.options, self.solid = alphabet, alphabet.options, solid
        self.written = _split_lines(text)
        self.cells: list[str] = []
        self.costs: list[list[float]] = []
        self.split: dict[int, str] = {}
        self._numbers: dict[int, list[int]] = {}
        if _SEPARATOR_LINE.fullmatch(self.written[0][:_GLANCE]):
            self.written[0] = ""
        self._comments = self._find_comments() if ";" in text or "/" in text else set()
        separated = '"' in text or alphabet.find_separator(text)
        self.may_have_labels = drop_labels(self.written, alphabet)
        for at, line in enumerate(self.written):
            cells = None
            if separated and at not in self._comments:
                line = self.written[at] = alphabet.unwrap(line)
                if (cells := alphabet.split(line)) is not None:
                    self.split[at] = cells
                elif line.isspace() and at - 1 in self.split and self.all_symbols(at - 1):
                    self.written[at] = ""  # in a table, a row of empty cells has separators
            self.cells.append(cells := alphabet.unspace(line) if cells is None else cells.rstrip())
            if alphabet.legend.costs:
                self.costs.append(alphabet.take_costs())
            if cells[:1] not in ".#" and len(cells) <= _GLANCE and at not in self._comments:
                bare = line.replace('"', "").strip(" \t,;")
                if bare[:1].isdigit() and len(bare) < 100 and _NUMBERS.fullmatch(bare):
                    self._numbers[at] = [*map(int, re.findall(r"\d+", bare))]
        self.spaces_are_cells = " " in alphabet.legend.declared or (
            self.options.open is None and not solid and self._only_spaces_can_be_open()
        )

    def __len__(self) -> int:
        return len(self.written)

    def spaced(self, at: int) -> str:
        """Return a line's cells where a space, or a spreadsheet's empty cell, is one."""
        return self.split[at].replace(EMPTY, " ") if at in self.split else self.written[at]

    def next_filled(self, at: int) -> int:
        """Return the first line from `at` on that is not blank, or the number of lines."""
        while at < len(self.cells) and not self.cells[at]:
            at += 1
        return min(at, len(self.cells))

    def numbers(self, at: int) -> list[int]:
        """Return the one to four whole numbers that are all of a line; else an empty list."""
        return self._numbers.get(at, [])

    def all_symbols(self, at: int) -> bool:
        """Say whether a line begins as a row does, with nothing but known symbols."""
        return self.alphabet.known.issuperset(self.cells[at][:_GLANCE])

    def is_prose(self, at: int) -> bool:
        """Say whether a line reads as words, or as a rule under them, and not as a damaged row."""
        if (is_row := self.all_symbols(at)) or at in self._comments:
            return not is_row
        line, cells = self.written[at][:_GLANCE], self.cells[at][:_GLANCE].replace(EMPTY, "")
        if _OLD_BYTE.search(line) and not re.search("[A-Za-z][a-z]", line):
            named = self.alphabet.legend.declared - {*BLOCKS}
            if not "".join(named).isascii():  # these bytes may be an option's symbols
                return False
        if _LABEL.match(line) and not re.match(rf"\W*{_VALUE}", line):
            cells = re.sub(r"[\d\U000effff]", "", cells)
        ground = sum(self.alphabet.roles.get(cell) in ("wall", "open") for cell in cells)
        if _WORD.search(re.sub(_VALUE, "", line)):
            return 2 * ground < len(cells)
        return not ground and not any(letter.isalnum() for letter in line)

    def could_be_row(self, at: int, below: int, width: int) -> bool:
        """Say whether a title could be a damaged row of the grid that begins `below` it."""
        line, stripped = self.spaced(at), self.spaced(at).rstrip()
        if at in self._comments:
            return False
        if not self.spaces_are_cells:
            apart = re.search(r"\w\w +\d", line) and " " not in self.written[below].strip()
            return len(self.cells[at]) == width and not apart
        strewn = " " in stripped and not _WORD.search(line[:_GLANCE])  # marks on open ground
        return width in (len(line), len(stripped)) or (strewn and len(stripped) < width)

    def _only_spaces_can_be_open(self) -> bool:
        ground = {*self.alphabet.list_symbols("open")} - {" "}
        solid = ground | ({"1"} - self.alphabet.legend.declared)  # spaces part 1s, as in `1 S 1`
        seen = False
        for at, cells in enumerate(self.cells):
            has_solid = any(map(cells.__contains__, ground if at in self.split else solid))
            if has_solid or (not seen and " " in self.spaced(at)):
                is_row = at in self.split and len(cells) > 2 and self.all_symbols(at)
                if not is_row and (self.numbers(at) or self.is_prose(at)):
                    continue
                self.solid, seen = has_solid, True
                if has_solid:
                    return False
        # Rows of two 0s and 1s read as numbers, and were passed over above.
        rows = (at for at, cells in enumerate(self.cells) if cells and not self.numbers(at))
        return seen and any(not self.is_prose(at) for at in rows)

    def _find_comments(self) -> set[int]:
        """A line such as `; 3` is a comment if the lines that it heads have no semicolon."""
        if not {line[:1] for line in self.written} & {";", "/"}:
            return set()
        comments, heads = set(), False
        for at, line in reversed(list(enumerate(self.written))):
            if heads and _COMMENT.fullmatch(line):
                comments.add(at)
            elif line.strip():
                heads = ";" not in line
        return comments
