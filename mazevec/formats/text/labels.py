"""Dropping the labels that pandas and R write above a table's columns and beside its rows."""

import re

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import advise_on_blanks, as_number
from mazevec.formats.text.cells import Alphabet, unquote

NO_LABELS = "save the table with no labels at all"

_FIRST_LABEL = re.compile(r'(?P<corner>(?:"")?[,;\t] *)?(?P<quote>"?)(?P<label>0| ?[VXvx]1)\b')
_TITLES, _GLANCE = 10, 400  # lines


def drop_labels(lines: list[str], alphabet: Alphabet) -> bool:
    """Blank the column labels, 0, 1, 2 ... or V1, V2, V3 ..., and cut off the rows' numbers.

    Return whether they may as well be a row, as `0` and `0,1` may, and any line of costs.
    """
    found = ((at, _FIRST_LABEL.match(line)) for at, line in enumerate(lines[:_TITLES]))
    top, first = next((pair for pair in found if pair[1]), (0, None))
    if first is None:
        return False
    letter, legend = first["label"][:-1].strip(), alphabet.legend
    if top and not letter and (not first["corner"] or any(lines[:top])):
        return False  # further down, such numbers are more likely a row
    spaced = letter and first["quote"]  # as R's `write.table` writes it
    separator = alphabet.find_separator(lines[top]) or (" " if spaced else ",")
    written = lines[top][len(first["corner"] or "") :]
    trimmed = written.rstrip(separator) if letter or first["corner"] else written
    labels = [*map(_bare, trimmed.split(separator))]
    if labels != [f"{letter}{col + bool(letter)}" for col in range(len(labels))]:
        return False
    if letter and len(labels) == 1 and not (first["corner"] or first["quote"]):
        return False  # a bare X1 may be a row of two cells
    rows = [line for line in lines[top + 1 :] if line.strip(f" {separator}")]
    narrow = len(labels) < 3
    if not rows or (not narrow and labels[2] in legend.declared):
        return False
    may_be_cells = not letter and (not legend.costs or "0" in legend.declared)
    if first["corner"] or (spaced and rows[0].count(separator) == written.count(separator) + 1):
        beside = [_bare(row.partition(separator)[0]) for row in rows]
        if all(as_number(label) == str(at) for at, label in enumerate(beside, bool(letter))):
            if not (may_be_cells and narrow and " " in legend.declared):
                lines[top:] = ["", *(line.partition(separator)[2] for line in lines[top + 1 :])]
                _note_empty_column(rows, separator, len(labels), alphabet)
        elif not any(beside) and letter:  # they begin in a sheet's second column
            lines[top] = ""
        elif any(beside) and not may_be_cells:
            cause = "these are the columns' labels, but the rows below are not numbered in order"
            raise ParseError(f"{cause}; {NO_LABELS}", top + 1)
        return False
    cells = (cell for row in rows[:_GLANCE] for cell in row.split(separator))
    unclear = not letter and (narrow or (legend.costs and may_be_cells))
    if unclear and not all(as_number(cell) and not cell.isdigit() for cell in cells):
        return True  # but labels are not spelled as 0.0 or False are
    lines[top] = ""
    return False


def _note_empty_column(rows: list[str], separator: str, width: int, alphabet: Alphabet) -> None:
    """A last column that has a label is no padding, though it is dropped as that is."""
    if alphabet.legend.costs and " " not in alphabet.legend.declared:
        lasts = (row.split(separator)[width:] for row in rows)
        if not any(field.strip() for last in lasts for field in last):
            advice = advise_on_blanks(alphabet.legend)
            alphabet.source.note(f"the empty column on the right is dropped; {advice}")


def _bare(field: str) -> str:
    return unquote(field.strip()).strip()
