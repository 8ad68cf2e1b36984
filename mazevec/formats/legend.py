"""Which symbol means what, in text and in arrays."""

import re
from dataclasses import dataclass

from mazevec.errors import MazeError
from mazevec.formats.options import Options, Symbol

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_TRUTH = {"false": "0", "true": "1"}
_DEFAULTS = {"wall": "#█1", "open": ".0", "start": "SsAa", "goal": "GgEeBb"}
FLAGS = {"wall": "--wall", "open": "--open", "start": "--start-mark", "goal": "--goal-mark"}


def as_number(token: str) -> str | None:
    """Return the one spelling that stands for a number or a truth value; None for other text."""
    if _NUMBER.fullmatch(token):
        return f"{float(token.replace(',', '.')) + 0.0:.17g}"
    return _TRUTH.get(token.lower())


@dataclass(frozen=True, slots=True)
class Legend:
    """The role of each symbol: wall, open, start or goal."""

    roles: dict[str, str]
    declared: frozenset[str]  # the symbols that an option named

    @staticmethod
    def of(options: Options) -> "Legend":
        """An option replaces its role's usual symbols, and takes its own from any other role."""
        given = {
            "wall": options.wall,
            "open": options.open,
            "start": options.start_mark,
            "goal": options.goal_mark,
        }
        declared: dict[str, str] = {}
        for role, value in given.items():
            for symbol in _split(value):
                if declared.setdefault(symbol, role) != role:
                    raise MazeError(
                        f"{symbol!r} is given to both {FLAGS[declared[symbol]]} and {FLAGS[role]}"
                    )
        usual = dict(_DEFAULTS)
        if declared.get("0") == "wall" or declared.get("1") == "open":
            usual["wall"], usual["open"] = "#█0", ".1"
        roles = {symbol: role for role in usual if given[role] is None for symbol in usual[role]}
        return Legend(roles | declared, frozenset(declared))

    def symbols(self, role: str) -> list[str]:
        return [symbol for symbol, its_role in self.roles.items() if its_role == role]


def _split(value: Symbol | None) -> list[str]:
    """Return an option's symbols: commas part them, and punctuation may also run together."""
    if value is None:
        return []
    text = str(value)
    symbols: list[str] = []
    for piece in [text] if text == "," else text.split(","):
        if (number := as_number(piece.strip())) is not None:
            symbols.append(number)
        elif any(letter.isalnum() for letter in piece):
            symbols.append(piece.strip())
        else:
            symbols.extend(piece)
    if not symbols:
        raise MazeError("a symbol option is empty")
    return symbols
