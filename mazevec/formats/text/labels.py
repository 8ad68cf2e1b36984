"""Dropping the labels that pandas and R write above a table's columns and beside its rows.

    pandas        pandas, index=False      R
    ,0,1,2        0,1,2                    "","V1","V2","V3"
    0,S,#,G       S,#,G                    "1",0,1,0
    1,.,.,.       .,.,.                    "2",0,0,0

R's labels have a letter, V or X, and count from 1. Those of pandas are plain numbers, which could
also be a row of cells. The empty field above the row labels is called the corner.
"""

import re

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, canonical_number, unknown_symbol_message
from mazevec.formats.text.cells import Alphabet, unquote

NO_LABELS_ADVICE = "save the table with no labels at all"

_FIRST_LABEL = re.compile(r'(?P<corner>(?:"")?[,;\t] *)?(?P<quote>"?)(?P<label>0| ?[VXvx]1)\b')
_SEARCHED_LINES = 10  # the column labels must be among this many lines at the top
_SAMPLED_ROWS = 400


def drop_labels(lines: list[str], alphabet: Alphabet) -> bool:
    """Blank the line of column labels, and cut the row labels off the other lines, in place.

    Returns True if a line was left alone because it may be either labels or a row. That is the case
    for `0` and `0,1`, and for a longer line if its numbers are valid cells. `--format table` says
    that such a line is labels.
    """
    found = _find_first_label(lines)
    if found is None:
        return False
    top, first = found
    legend = alphabet.legend
    corner = first["corner"] or ""
    letter = first["label"][:-1].strip()
    if top and not letter and (not corner or any(lines[:top])):
        return False  # below the first line, such numbers are more likely a row

    is_write_table = bool(letter and first["quote"])  # R's `write.table` separates with spaces
    separator = alphabet.find_separator(lines[top]) or (" " if is_write_table else ",")
    label_text = lines[top][len(corner) :]
    trimmed = label_text.rstrip(separator) if letter or corner else label_text
    fields = trimmed.split(separator)
    base = 1 if letter else 0
    if any(_bare(field) != f"{letter}{number}" for number, field in enumerate(fields, base)):
        return False
    labels = list(map(_bare, fields))
    if letter and len(labels) == 1 and not (corner or first["quote"]):
        return False  # a bare X1 may be a row of two cells
    rows = [line for line in lines[top + 1 :] if line.strip(f" {separator}")]
    is_narrow = len(labels) < 3  # then it has no 2, which is not a valid cell by default
    is_table = alphabet.options.format == "table"
    if not rows or (not is_narrow and labels[2] in legend.declared and not is_table):
        return False
    may_be_cells = not letter and (not legend.costs or "0" in legend.declared)

    # `write.table` writes no corner, so there the rows have one field more than the labels.
    has_extra_field = rows[0].count(separator) == label_text.count(separator) + 1
    if corner or (is_write_table and has_extra_field):
        row_labels = [_bare(row.partition(separator)[0]) for row in rows]
        if all(canonical_number(label) == str(n) for n, label in enumerate(row_labels, base)):
            corner_may_be_cell = may_be_cells and is_narrow and " " in legend.declared
            if not corner_may_be_cell:
                lines[top:] = ["", *(line.partition(separator)[2] for line in lines[top + 1 :])]
                _check_no_empty_cells(lines, top, separator, len(labels), alphabet)
        elif not any(row_labels) and letter:  # the table begins in a spreadsheet's second column
            lines[top] = ""
        elif any(row_labels) and not may_be_cells:
            cause = "these are the columns' labels, but the rows below are not numbered in order"
            raise ParseError(f"{cause}; {NO_LABELS_ADVICE}", top + 1)
        return False

    are_valid_cells = is_narrow or legend.numbers_are_walls or (legend.costs and may_be_cells)
    if not letter and are_valid_cells and not is_table:
        # If all cells are spelled like 0.0 or False, then a line of plain digits is labels.
        cells = (cell for row in rows[:_SAMPLED_ROWS] for cell in row.split(separator))
        if not all(canonical_number(cell) and not cell.isdigit() for cell in cells):
            return True
    lines[top] = ""
    _check_no_empty_cells(lines, top, separator, len(labels), alphabet)
    return False


def _find_first_label(lines: list[str]) -> tuple[int, re.Match[str]] | None:
    for at, line in enumerate(lines[:_SEARCHED_LINES]):
        if match := _FIRST_LABEL.match(line):
            return at, match
    return None


def _check_no_empty_cells(
    lines: list[str], top: int, separator: str, width: int, alphabet: Alphabet
) -> None:
    """Under a label, an empty field among costs is a cell, and so is not dropped as padding."""
    if not alphabet.legend.costs or " " in alphabet.legend.declared:
        return
    last = len(lines) - 1
    while last > top and not lines[last].strip(f" {separator}"):
        last -= 1
    for at in range(top + 1, last + 1):
        fields = [field.strip() for field in lines[at].split(separator)[:width]]
        if len(fields) == width > 1 and "" in fields:
            message = unknown_symbol_message(EMPTY, fields.index(""), alphabet.legend)
            raise ParseError(message, at + 1)


def _bare(field: str) -> str:
    return unquote(field.strip()).strip()
