"""Keeping pickles readable when a class gains fields."""

from dataclasses import fields
from typing import Any, TypeVar

C = TypeVar("C", bound=type)


def may_gain_fields(cls: C) -> C:
    """Let a frozen, slotted dataclass load pickles from before its last fields were added.

    Such a pickle lists the values in order. So a new field goes last, and has a default.
    """

    def set_state(self: Any, values: list[Any]) -> None:
        names = (field.name for field in fields(self))
        type(self).__init__(self, **dict(zip(names, values, strict=False)))

    cls.__setstate__ = set_state  # type: ignore[attr-defined]
    return cls
