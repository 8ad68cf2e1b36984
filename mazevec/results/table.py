"""Encoding and decoding rows as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from mazevec.errors import MazeError

# A spreadsheet treats a field that begins with one of these as a formula, unless an apostrophe
# comes first. The apostrophe is in the list so that removing one always restores the text.
_ESCAPED_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "'")


def is_jsonl(name: str) -> bool:
    """Return whether a file's name asks for JSON Lines. Raise unless it asks for that or CSV."""
    if not name.lower().endswith((".csv", ".jsonl")):
        raise MazeError(f"{name}: results are written as .csv or .jsonl")
    return name.lower().endswith(".jsonl")


def printable(text: str) -> str:
    """Replace the bytes of a file name that are not UTF-8 with backslash escapes."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


@dataclass(frozen=True, slots=True)
class Table:
    """The columns and the format of a results file."""

    columns: Sequence[str]
    jsonl: bool

    def header(self) -> bytes:
        return b"" if self.jsonl else self.encode([self.columns])

    def encode(self, rows: Iterable[Sequence[Any]]) -> bytes:
        """Return a line for each row. A missing value is an empty field, or null."""
        out = io.StringIO()
        if self.jsonl:
            for row in rows:
                values = (printable(value) if isinstance(value, str) else value for value in row)
                out.write(json.dumps(dict(zip(self.columns, values, strict=True))) + "\n")
        else:
            csv.writer(out, lineterminator="\n").writerows(map(_escape, row) for row in rows)
        return out.getvalue().encode("utf-8")

    def complete_rows(self, file: IO[bytes]) -> Iterator[tuple[dict[str, Any], int]]:
        """Yield each row from the file's position on, with the offset of its end.

        An unfinished last row is skipped. CSV values are returned as text.

        Raises:
            ValueError: A complete line is not a row of this table.
        """
        record = b""
        end = file.tell()
        for line in file:
            record += line
            end += len(line)
            inside_quotes = not self.jsonl and record.count(b'"') % 2 == 1
            if inside_quotes or not line.endswith(b"\n"):
                continue
            row = json.loads(record) if self.jsonl else self._decode(record.decode("utf-8"))
            if not isinstance(row, dict) or list(row) != list(self.columns):
                raise ValueError("the columns differ")
            yield row, end
            record = b""

    def _decode(self, record: str) -> dict[str, Any]:
        # A path's moves may exceed the csv module's limit on a field, but they are never quoted.
        moves = []
        if self.columns[-1] == "moves":
            record, _, last = record.rpartition(",")
            moves = [last.rstrip("\n")]
        fields = [field.removeprefix("'") for field in next(csv.reader([record]), [])]
        return dict(zip(self.columns, fields + moves, strict=True))


def _escape(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value).replace("\r", "\\r")
    return "'" + text if value.startswith(_ESCAPED_PREFIXES) else text
