"""One strategy's result on one maze."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Status: TypeAlias = Literal["ok", "longer", "wrong", "error", "over-budget", "skipped"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A row of `compare`. `docs/results.md` describes each field; None means not measured."""

    group: str
    source: str
    index: int
    bucket: int | None = None
    rows: int | None = None
    cols: int | None = None
    strategy: str
    status: Status
    steps: int | None = None
    optimum: int | None = None
    excess: int | None = None
    expanded: int | None = None
    expanded_unit: str | None = None
    seconds: float | None = None
    spread: float | None = None
    repeats: int = 0
    peak_bytes: int | None = None
    compiled: bool | None = None
    note: str | None = None
