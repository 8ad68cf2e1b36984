"""Which symbol means what, and the one place where cells become walls, costs and marks."""

import functools
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.costs import GREATEST_COST, LEAST_COST
from mazevec.model.masks import Mask

FLAGS = {"wall": "--wall", "open": "--open", "start": "--start-mark", "goal": "--goal-mark"}
BLOCKS = "█\udcdb"  # the second is the byte that DOS draws a block with
DIGITS, DRAWN = ("0", "1"), ".#" + BLOCKS  # two ways to write a grid, which seldom mix
EMPTY = "\x1f"  # a spreadsheet's empty cell; `str.strip` takes it for a space
COST = "\U000effff"  # in text, a cost of several characters, whose value is kept apart
LEFT_OUT = "'...' stands for cells that were left out in printing; save the array with np.save"

_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)", re.I | re.A)
_TRUTH = {"false": "0", "true": "1"}
_FEW_VALUES = 3
_BAND_CELLS = 1 << 18  # compared at a time, so that they stay in the cache


def as_number(token: str) -> str | None:
    """Return the one spelling that stands for a number or a truth value; None for other text."""
    if _NUMBER.fullmatch(token):
        return repr(float(token.replace(",", ".")) + 0.0).removesuffix(".0")
    return _TRUTH.get(token.lower())


class Legend(NamedTuple):
    """The role of each symbol: wall, open, start or goal."""

    roles: dict[str, str]
    declared: frozenset[str] = frozenset()  # the symbols that an option named
    costs: bool = False  # whether any other number is a cost

    def add_walls(self, *symbols: str) -> str:
        """Return the option that makes walls of some symbols, and keeps those that it names now."""
        named = [s for s in self.declared if self.roles[s] == "wall" and s != BLOCKS[1]]
        return f"--wall {_quote([*named, *symbols])}"


@functools.lru_cache
def make_legend(as_costs: bool, *values: tuple[str, ...] | None) -> Legend:
    """Each of the `FLAGS` replaces its role's usual symbols, and takes its own from other roles."""
    given = dict(zip(FLAGS, values, strict=True))
    declared: dict[str, str] = {}
    for role, value in given.items():
        for symbol in [] if value is None else _split(value):
            if declared.setdefault(symbol, role) != role:
                other = FLAGS[declared[symbol]]
                raise MazeError(f"{symbol!r} is given to both {other} and {FLAGS[role]}")
    turned = declared.get("0") == "wall" or declared.get("1") == "open"
    wall, ground = ("", "") if as_costs else ("0", "1") if turned else ("1", "0")
    usual = {"wall": "#" + BLOCKS + wall, "open": ". " + ground, "start": "SsAa", "goal": "GgEeBb"}
    roles = {symbol: role for role in usual if given[role] is None for symbol in usual[role]}
    if "█" in declared:
        declared |= dict.fromkeys(BLOCKS, declared["█"])
    return Legend(roles | declared, frozenset(declared), as_costs)


def _split(values: tuple[str, ...]) -> list[str]:
    """Return an option's symbols: commas part them, and punctuation may also run together."""
    symbols: list[str] = []
    for piece in (p for value in values for p in ([","] if value == "," else value.split(","))):
        is_word = any(letter.isalnum() for letter in piece)
        symbols += [as_number(piece.strip()) or piece.strip()] if is_word else piece
    if not symbols:
        raise MazeError("a symbol option is empty")
    return symbols


class BadCell(MazeError):
    """A complaint, with the cell at which it arises. The first index is that of its grid."""

    def __init__(self, cause: str, cell: tuple[Any, ...]) -> None:
        super().__init__(cause)
        self.cell = cell


def name_unknown(symbol: str, col: int | None, legend: Legend) -> str:
    """Return the complaint about a symbol in a column of text, or in an array."""
    if col is not None and symbol in (EMPTY, " "):
        return f"cell {col + 1} is empty; {advise_on_blanks(legend)}"
    if symbol == "...":
        return LEFT_OUT
    what = f"the array holds {symbol[:20] or 'an empty string'}"
    if col is not None:
        what = f"unknown symbol {symbol[:20]!r} in cell {col + 1}"
    if "\udc80" <= symbol <= "\udcff":
        return f"{what}: a byte of some old code page; save the file as UTF-8"
    if "start" not in legend.roles.values():  # a format with neither marks nor costs
        return f"{what}; say what it means with --wall or --open"
    if legend.costs and symbol and len(symbol) <= 20:
        return (
            f"{what}; if it is a wall or no data, give {legend.add_walls(symbol)}; "
            "else name it with --open, --start-mark or --goal-mark"
        )
    return (
        f"{what}; say what it means with --wall, --open, --start-mark or --goal-mark (part several "
        f"symbols with commas){', or give --as-costs' * (as_number(symbol) is not None)}"
    )


def advise_on_blanks(legend: Legend) -> str:
    """Among costs, an empty cell is most likely no data. As open ground it would cost only 1."""
    if legend.costs:
        return f"if empty cells have no data, give {legend.add_walls(' ')}"
    ground = [symbol for symbol, role in legend.roles.items() if role == "open"]
    return f"if empty cells are open, give --open {_quote([' ', *ground])}"


def _quote(symbols: Iterable[str]) -> str:
    return shlex.quote(",".join(sorted(set(symbols))))


class Ground(NamedTuple):
    """What some cells stand for."""

    walls: Mask
    costs: NDArray[Any] | None
    marks: dict[str, NDArray[np.intp]]  # the places of each start or goal symbol
    numeric: bool  # nothing is drawn, so there need be no marks


def classify(
    cells: NDArray[Any],
    legend: Legend,
    stand_ins: Mapping[str, str] | None = None,
    costs: NDArray[Any] | None = None,
    every_mark: bool = True,
    nodata: Mask | None = None,
) -> Ground:
    """Sort cells by the legend, one distinct value at a time.

    They are numbers or strings. If `stand_ins` is given they are the codes of characters, some of
    which stand in for longer symbols, and `costs` has the value of each `COST` among them. Unless
    `every_mark` is wanted, a few places show that a symbol has several. Where there is `nodata`
    there is a wall, whatever the cell holds.
    """
    if cells.dtype == np.bool_ and nodata is None and not (legend.declared or legend.costs):
        return Ground(cells, None, {}, True)
    flat, walls = cells.reshape(-1), np.zeros(cells.size, np.bool_)
    plain = legend.costs and stand_ins is None and cells.dtype.kind not in "US"
    paid = None if not legend.costs else flat + np.float32(0) if plain else np.ones(cells.size)
    named = sorted(filter(as_number, legend.declared)) if plain else []
    found: list[tuple[Any, str, str]] = []  # a value, its symbol and its role
    first: dict[str, int] = {}  # where each symbol first occurs
    marks: dict[str, list[NDArray[np.intp]]] = {}
    for top in range(0, cells.size, _BAND_CELLS):
        span = slice(top, top + _BAND_CELLS)
        band, waiting = flat[span], found[::-1]
        known = (np.ones if plain else np.zeros)(len(band), np.bool_)
        for symbol in named:
            known &= ~_match(band, float(symbol))
        if nodata is not None:
            known |= (missing := nodata.reshape(-1)[span])
            walls[span] = missing
        while not known[at := int(known.argmin())]:
            if not waiting:
                value = band[at]  # a float32 may have been named with more digits than it prints
                alike = (symbol for symbol in named if _match(value, float(symbol)))
                symbol = next(alike, None) or _spell(value, stand_ins)
                is_cost = legend.costs and (symbol == COST or as_number(symbol))
                if not (role := legend.roles.get(symbol, "cost" if is_cost else "")):
                    cell = np.unravel_index(top + at, cells.shape)
                    col = None if stand_ins is None else int(cell[-1])
                    raise BadCell(name_unknown(symbol, col, legend), cell)
                found.append((value, symbol, role))
                first.setdefault(symbol, top + at)
            value, symbol, role = waiting.pop() if waiting else found[-1]
            matches = _match(band, value)
            known |= matches
            if role == "wall":
                walls[span] |= matches
            elif role in ("start", "goal"):
                within = matches.nonzero()[0][: None if every_mark else 2]
                marks.setdefault(symbol, []).append(top + within if top else within)
            if paid is not None and symbol != COST:
                paid[span][matches] = float(symbol) if role == "cost" else 1
    if paid is not None and costs is not None:
        paid[flat == ord(COST)] = costs
    if not legend.costs and ("0" in first or "1" in first):
        _check_one_kind({s: at for s, at in first.items() if s not in legend.declared}, cells.shape)
    filled = first.keys() - (legend.declared & {" "})  # a table of numbers may have empty cells
    numeric = legend.costs or all(map(as_number, filled or first))
    places = {s: np.concatenate(at) if len(at) > 1 else at[0] for s, at in marks.items()}
    shaped = None if paid is None else paid.reshape(cells.shape)
    return Ground(walls.reshape(cells.shape), shaped, places, numeric)


def name_bad_costs(costs: NDArray[Any], walls: Mask, legend: Legend) -> str:
    """Return advice on the numbers that are no costs, if they are few enough to mean no data."""
    usable = (costs >= np.float64(LEAST_COST)) & (costs <= np.float64(GREATEST_COST))
    left, symbols = costs[~(usable | walls | (costs == np.inf))], list[str]()
    while len(left) and len(symbols) < _FEW_VALUES:
        symbols.append(_spell(left[0], None))
        left = left[~_match(left, left[0])]
    if len(left) or not symbols:
        return ""
    return f"; if {' or '.join(symbols)} is a wall or no data, give {legend.add_walls(*symbols)}"


def _match(band: NDArray[Any], value: Any) -> Mask:
    matches: Mask = band == value if value == value else band != band  # NaN equals nothing
    return matches


def _spell(value: Any, stand_ins: Mapping[str, str] | None) -> str:
    if stand_ins is not None:
        return stand_ins.get(character := chr(value), character)
    written = value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)
    return as_number(written) or written


def _check_one_kind(first: dict[str, int], shape: tuple[int, ...]) -> None:
    """A digit among `.` and `#` may be a cost or a door, so it is not taken for a wall unasked."""
    digit = next((symbol for symbol in first if symbol in DIGITS), None)
    drawn = next((symbol for symbol in first if symbol in DRAWN), None)
    if digit and drawn:
        advice = "say what they mean with --wall and --open, or give --as-costs"
        cell = np.unravel_index(max(first[digit], first[drawn]), shape)
        raise BadCell(f"the grid mixes {digit!r} with {drawn!r}; {advice}", cell)
