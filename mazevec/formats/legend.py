"""The legend: which symbols mean a wall, an open cell, the start and the goal.

A *symbol* is what a cell holds, as a string: a character such as `#`, a word, or a number in the
spelling of `canonical_number`.
"""

import functools
import math
import re
import shlex
import sys
from collections.abc import Iterable
from typing import NamedTuple

from mazevec.errors import MazeError

FLAGS = {"wall": "--wall", "open": "--open", "start": "--start-mark", "goal": "--goal-mark"}

# Two styles of writing a grid, which a file seldom mixes on purpose.
DIGIT_SYMBOLS = ("0", "1")
DRAWN_SYMBOLS = (".", "#", "█")

# The text readers keep a row as a string with one character for each cell. These are special.
EMPTY = "\x1f"  # a spreadsheet's empty cell; `str.strip` treats this character as a space
UNDECODED = "\ufffd"  # what the decoder puts in place of bytes that are not valid text
UNDECODED_MESSAGE = (
    "this is not valid Unicode, so it is truncated or in an old code page; save the file as UTF-8"
)
COST = "\U000effff"  # a cost written with several characters, whose value is stored separately
OTHER_NUMBER = "\U000efffe"  # a longer number that is a wall because no option names it

ELLIPSIS_MESSAGE = (
    "'...' stands for cells that were left out in printing; save the array with np.save"
)

_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)", re.I | re.A)
_BOOLEANS = {"false": "0", "true": "1"}


def canonical_number(token: str) -> str | None:
    """Return the standard spelling of a number or a boolean, or None for any other text.

    For example, "1.0", "1,0", "1e0" and "True" all give "1". A number that overflows, such as
    "1e400", gives the largest float, so that it cannot pass for `inf`, which is a wall.
    """
    if _NUMBER.fullmatch(token):
        value = float(token.replace(",", ".")) + 0.0  # adding 0.0 turns -0.0 into 0.0
        if math.isinf(value) and token[-1].isdigit():
            value = math.copysign(sys.float_info.max, value)
        return repr(value).removesuffix(".0")
    return _BOOLEANS.get(token.lower())


def float_or_nan(token: str) -> float:
    """Return the value of what `canonical_number` accepts, and NaN for any other text."""
    return float(canonical_number(token) or "nan")


class Legend(NamedTuple):
    """The role of each symbol: "wall", "open", "start" or "goal"."""

    roles: dict[str, str]
    declared: frozenset[str] = frozenset()  # the symbols that an option named
    costs: bool = False  # whether any other number is a cost
    numbers_are_walls: bool = False  # whether any other number is a wall

    def wall_option(self, *symbols: str) -> str:
        """Return a `--wall` option that names these symbols as well as those it names now."""
        named = [symbol for symbol in self.declared if self.roles[symbol] == "wall"]
        return f"--wall {_quote([*named, *symbols])}"


@functools.lru_cache
def make_legend(as_costs: bool, *options: tuple[str, ...] | None) -> Legend:
    """Return the legend for the values of the four `FLAGS`, each None if it was not given.

    An option replaces the default symbols of its role, and its symbols lose any other role.
    """
    given = dict(zip(FLAGS, options, strict=True))
    declared: dict[str, str] = {}
    for role, values in given.items():
        if values is None:
            continue
        for symbol in _parse_symbols(values):
            if declared.setdefault(symbol, role) != role:
                other = FLAGS[declared[symbol]]
                raise MazeError(f"{symbol!r} is given to both {other} and {FLAGS[role]}")

    defaults = {"wall": "#█", "open": ". ", "start": "SsAa", "goal": "GgEeBb"}
    if not as_costs:
        is_inverted = declared.get("0") == "wall" or declared.get("1") == "open"
        defaults["wall"] += "0" if is_inverted else "1"
        defaults["open"] += "1" if is_inverted else "0"
    roles = {symbol: role for role in defaults if given[role] is None for symbol in defaults[role]}

    # If `--open` names numbers and there is no `--wall`, all other numbers are walls.
    opened = [symbol for symbol, role in declared.items() if role == "open" and symbol != " "]
    opens_numbers = bool(opened) and all(map(canonical_number, opened))
    numbers_are_walls = opens_numbers and given["wall"] is None and not as_costs
    return Legend(roles | declared, frozenset(declared), as_costs, numbers_are_walls)


def _parse_symbols(values: tuple[str, ...]) -> list[str]:
    """Return an option's symbols. Commas separate them, but punctuation needs none: `+-|`."""
    symbols: list[str] = []
    for value in values:
        pieces = [","] if value == "," else value.split(",")
        for piece in pieces:
            if any(character.isalnum() for character in piece):
                word = piece.strip()
                symbols.append(canonical_number(word) or word)
            else:
                symbols.extend(piece)
    if not symbols:
        raise MazeError("a symbol option is empty")
    return symbols


def unknown_symbol_message(symbol: str, col: int | None, legend: Legend) -> str:
    """Return the error message for a symbol in column `col` of a text; `col` is None in arrays."""
    if col is not None and symbol in (EMPTY, " "):
        return f"cell {col + 1} is empty; {empty_cell_advice(legend)}"
    if col is not None and UNDECODED in symbol:
        return UNDECODED_MESSAGE
    if symbol == "...":
        return ELLIPSIS_MESSAGE
    if col is None:
        cause = f"the array holds {symbol[:20] or 'an empty string'}"
    else:
        cause = f"unknown symbol {symbol[:20]!r} in cell {col + 1}"
    if "start" not in legend.roles.values():  # a format with neither marks nor costs
        return f"{cause}; say what it means with --wall or --open"
    if legend.costs and symbol and len(symbol) <= 20:
        return (
            f"{cause}; if it is a wall or no data, give {legend.wall_option(symbol)}; "
            "else name it with --open, --start-mark or --goal-mark"
        )
    message = (
        f"{cause}; say what it means with --wall, --open, --start-mark or --goal-mark "
        "(separate several symbols with commas)"
    )
    if canonical_number(symbol) is not None:
        message += ", or give --as-costs; with --open alone, every other number is a wall"
    return message


def empty_cell_advice(legend: Legend) -> str:
    """Return the part of a message that says how to give empty cells a meaning."""
    if legend.costs:  # here an empty cell most likely has no data; if open, it would cost only 1
        return f"if empty cells have no data, give {legend.wall_option(' ')}"
    open_symbols = [symbol for symbol, role in legend.roles.items() if role == "open"]
    return f"if empty cells are open, give --open {_quote([' ', *open_symbols])}"


def _quote(symbols: Iterable[str]) -> str:
    return shlex.quote(",".join(sorted(set(symbols))))
