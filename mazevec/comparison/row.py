"""One strategy's result on one maze."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from mazevec.model.pickling import may_gain_fields

Status: TypeAlias = Literal["ok", "longer", "wrong", "error", "over-budget", "skipped"]
Origin: TypeAlias = Literal["built-in", "peer", "user", "start kit"]


@may_gain_fields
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
    map: str | None = None
    floors: int | None = None
    cost: float | None = None
    least_cost: float | None = None
    cost_ratio: float | None = None
    bound: float | None = None
    published: float | None = None
    published_agrees: bool | None = None
    prepare_seconds: float | None = None
    prepare_bytes: int | None = None
    origin: Origin | None = None
