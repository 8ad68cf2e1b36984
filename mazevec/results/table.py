"""Rows as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from mazevec.errors import MazeError

# A spreadsheet runs a field that begins with one of these, unless an apostrophe comes first. The
# apostrophe is in the list so that taking one off always gives the text back.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")


def is_jsonl(name: str) -> bool:
    """Say which of the two formats a file's name asks for."""
    if not name.lower().endswith((".csv", ".jsonl")):
        raise MazeError(f"{name}: results are written as .csv or .jsonl")
    return name.lower().endswith(".jsonl")


def printable(text: str) -> str:
    """Spell out the bytes of a file name that are not UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


@dataclass(frozen=True, slots=True)
class Table:
    """The columns and the format of a results file."""

    columns: Sequence[str]
    jsonl: bool

    def header(self) -> bytes:
        return b"" if self.jsonl else self.encode([self.columns])

    def encode(self, rows: Iterable[Sequence[Any]]) -> bytes:
        """Return whole lines. A missing value is an empty field, or null."""
        out = io.StringIO()
        if self.jsonl:
            for row in rows:
                values = (printable(value) if isinstance(value, str) else value for value in row)
                out.write(json.dumps(dict(zip(self.columns, values, strict=True))) + "\n")
        else:
            csv.writer(out, lineterminator="\n").writerows(map(_guard, row) for row in rows)
        return out.getvalue().encode("utf-8")

    def complete_rows(self, file: IO[bytes]) -> Iterator[tuple[dict[str, Any], int]]:
        """Yield each row from the file's position on, with the offset of its end.

        A torn last row is passed over. CSV values come as text.

        Raises:
            ValueError: A whole line is not a row of this table.
        """
        record, end = b"", file.tell()
        for line in file:
            record += line
            end += len(line)
            if not line.endswith(b"\n") or (not self.jsonl and record.count(b'"') % 2):
                continue
            row = json.loads(record) if self.jsonl else self._decode(record.decode("utf-8"))
            if not isinstance(row, dict) or list(row) != list(self.columns):
                raise ValueError("the columns differ")
            yield row, end
            record = b""

    def _decode(self, record: str) -> dict[str, Any]:
        # A path's moves can be longer than the csv module lets a field be, but need no quotes.
        moves = []
        if self.columns[-1] == "moves":
            record, _, last = record.rpartition(",")
            moves = [last.rstrip("\n")]
        fields = [field.removeprefix("'") for field in next(csv.reader([record]), [])]
        return dict(zip(self.columns, fields + moves, strict=True))


def _guard(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "'" * value.startswith(_GUARDED) + printable(value).replace("\r", "\\r")
