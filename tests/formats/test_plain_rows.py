"""The core's loop over plain rows, against the general reader: the same mazes, errors and notes."""

import gzip
import os
import pickle
import random
import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.api.nearest import find_nearest
from mazevec.formats import plain_rows
from mazevec.formats.choice import read_series
from mazevec.formats.options import Options
from mazevec.formats.series import Source
from mazevec.model.masks import pack_bits
from tests.engines import needs_core

pytestmark = needs_core

EXAMPLES = int(os.environ.get("MAZEVEC_EXAMPLES", "100"))
ENDPOINTS = {"start": (0, 1), "goal": (1, 1)}
MAP = "type octile\nheight {rows}\nwidth {cols}\nmap\n"

# The symbols for walls, for open cells and for the two marks; how a row is written; the options.
STYLES = {
    "drawn": ("#", ".", "SG", "".join, {}),
    "no marks": ("#", ".", "", "".join, {}),
    "digits": ("1", "0", "", "".join, {}),
    "marked digits": ("1", "0", "se", "".join, {}),
    "inverted digits": ("0", "1", "", "".join, {"wall": 0}),
    "other numbers are walls": ("123456789", "0", "", "".join, {"open": 0}),
    "own symbols": ("XT@", "o_", "+*", "".join, {"wall": "X,T,@", "open": "o,_"}),
    "spaces are open": ("#", " ", "AB", "".join, {}),
    "indented": ("#", ".", "SG", lambda row: f"  {''.join(row)} ", {}),
    "commas": ("1", "0", "", ",".join, {}),
    "commas and spaces": ("1", "0", "SG", ", ".join, {}),
    "semicolons": ("#", ".", "SG", lambda row: f";{';'.join(row)};;", {}),
    "tabs": ("1", "0", "", "\t".join, {}),
    "spaced digits": ("1", "0", "", " ".join, {}),
    "spaced symbols": ("#", ".", "SG", " ".join, {}),
    "quoted": ("1", "0", "", lambda row: ",".join(f'"{cell}"' for cell in row), {}),
    "floats": ("1", "0", "", lambda row: ",".join(f"{cell}.0" for cell in row), {}),
    "savetxt": ("1", "0", "", lambda row: " ".join(f"{int(cell):.18e}" for cell in row), {}),
    "map": ("@OTW", ".GS", "", "".join, ENDPOINTS),
}
STYLES["own symbols"][-1].update(start_mark="+", goal_mark="*")
TOPS = [
    "",
    "{rows} {cols}\n",
    "{cols} {rows}\n",
    "{rows}\n{cols}\n",
    "{rows}x{cols}\n\n",
    "{rows}\n",
    "{rows},{cols}\n",
    "Level 3 of {rows}\n\n{rows} {cols}\n",
    "\n\nThe café\n",
]
ODD_TOPS = [
    "3 {cols}\n",
    "{cols} 3\n",
    "4 {cols}\n3 3\n{rows} 3\n",
    "{rows} {rows}\n",
    "{rows} {cols}\n0 1 1 1\n",
    "{rows}\n{rows} {cols}\n",
    "1\n{rows} {cols}\n",
    "2\n{rows} {cols}\n",
    "0{rows} {cols}\n",
    "start at 0, 1\n",
    "+--+ | a box\n",
    "; 3\n",
    "sep=,\n",
    "```\n",
    "maze = [\n",
    "1 2\nSG\n",
    "type octile\nwidth {cols}\nheight {rows}\nmap\n",
    "type octile\nheight 03\nwidth {cols}\nmap\n",
]
ODD_OPTIONS = [
    {"nearest": True},
    {"one_based": False},
    {"format": "grid"},
    {"format": "judge"},
    {"format": "several"},
    {"format": "table"},
    {"open": " "},
    {"open": " ,.,0"},
    {"wall": "1,#"},
    {"wall": "#,-,|"},
    {"movement": "octile", "spacing": 2},
    {"spacing": "file"},
    {"as_costs": True},
    {"ndim": 3},
    ENDPOINTS,
]
STRAYS = [*(bytes([code]) for code in b"#.01 2SGBsT?,;\t\r\n\0\xff-|[\x1a"), "█".encode(), b""]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(plain_rows, "MIN_BYTES", 0)
    monkeypatch.setattr(plain_rows, "_PIECE_BYTES", 1)


def write(style, top, rng, rows=21, cols=130):
    """Return the text of a random maze, whose outer wall may have two gaps."""
    wall, open_, marks, join, _ = STYLES[style]
    cells = [rng.choices(wall + open_ * 3, k=cols) for _ in range(rows)]
    if style in ("no marks", "spaces are open") or rng.random() < 0.2:
        cells[0] = [wall[0]] * cols
        cells[-1] = [wall[0]] * cols
        for row in cells:
            row[0] = row[-1] = wall[0]
        cells[-1][-2] = open_[0]
    else:
        cells[0][0] = cells[-1][-1] = open_[0]
    cells[0][1] = cells[1][1] = open_[0]
    for mark, at in zip(marks, rng.sample(range(rows * cols), 2), strict=False):
        cells[at // cols][at % cols] = mark
    top = MAP if style == "map" and top in TOPS else top
    return top.format(rows=rows, cols=cols) + "".join(join(row) + "\n" for row in cells)


def damage(data, rng):
    at = rng.randrange(len(data))
    lines = data.splitlines(keepends=True)
    line = rng.randrange(len(lines))
    match rng.randrange(10):
        case 0:
            return data[:at] + rng.choice(STRAYS) + data[at:]
        case 1:
            return data[: at + 1]
        case 2:
            return data + rng.choice([b"0 0\n", b"END", b"\n" + data, b" \n", b"\x1a", b"\n" * 999])
        case 3:
            lines[line] *= rng.choice([0, 2])
        case 4:
            lines[line] = lines[line].translate(
                bytes.maketrans(b"#.01", rng.choice(STRAYS[:5]) * 4)
            )
        case 5:
            column = rng.choice([0, 1, -3, -2, -1])
            changed = bytearray(lines[line].ljust(3))
            changed[column] = rng.choice(b"# .0\r\n")
            lines[line] = bytes(changed)
        case _:
            return data[:at] + rng.choice(STRAYS) + data[at + 1 :]
    return b"".join(lines) or data


def describe(grid):
    return grid.bits.tobytes(), grid.full_shape, grid.movement, grid.spacing, grid.rules


def read_everything(data, options):
    """Return all that a reader's caller can see, and whether the core packed the rows."""
    source = Source("m", Options(**options), find_nearest)
    seen = []
    is_packed = False
    for series in read_series(data, source, is_text=True):
        is_packed |= isinstance(getattr(series, "cells", None), plain_rows.Terrain)
        series = pickle.loads(pickle.dumps(series))
        seen += [item if isinstance(item, mv.Maze) else str(item) for item in series]
        seen += [(describe(bulk.grid), bulk.endpoints.tolist()) for bulk in series.bulks()]
        try:
            seen += map(describe, series.maps())
        except mv.MazeError as error:
            seen.append(str(error))
    return (seen, source.notes, source.applied), is_packed


def compare_readers(data, options):
    """Check that both readers agree. Return the first item, and whether the core packed it."""
    found, is_packed = read_everything(data, options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain_rows, "read_plain_rows", lambda *_: None)
        assert read_everything(data, options) == (found, False)
    return found[0][0], is_packed


@pytest.mark.parametrize("style", STYLES)
def test_files_as_people_save_them_are_packed_by_the_core(style):
    rng = random.Random(0)
    for top in TOPS:
        text = write(style, top, rng, rng.choice([16, 21]), rng.choice([100, 128, 131]))
        text = rng.choice([text, text.rstrip("\n"), text + "\n\n"])
        text = text.replace("\n", rng.choice(["\n", "\r\n"]))
        data = text.encode(rng.choice(["utf-8", "utf-8-sig"]))
        data = rng.choice([data, gzip.compress(data), text if text.isascii() else data])
        _, is_packed = compare_readers(data, STYLES[style][-1])
        assert is_packed, top


def test_a_packed_maze_has_the_walls_and_the_marks_that_were_written(tmp_path):
    maze = mv.generate("random20", (150, 203), seed=1)
    (tmp_path / "m.txt").write_text(f"150 203\n{maze}\n")
    assert compare_readers((tmp_path / "m.txt").read_bytes(), {}) == (maze, True)
    assert mv.read(tmp_path / "m.txt") == maze
    assert np.array_equal(mv.read_map(tmp_path / "m.txt").walls, maze.walls)


@pytest.mark.parametrize("style", STYLES)
def test_damaged_and_unusual_files_give_the_same_mazes_and_errors(style):
    rng = random.Random(1)
    outcomes = set()
    for _ in range(EXAMPLES // 2):
        top = rng.choice(ODD_TOPS if rng.random() < 0.25 else TOPS)
        text = write(style, top, rng, rng.choice([3, 4, 5, 8, 9, 16]), rng.randrange(98, 135))
        data = text.replace("\n", rng.choice(["\n", "\r\n"])).encode()
        for _ in range(rng.choice([0, 1, 1, 2])):
            data = damage(data, rng)
        if rng.random() < 0.1:
            data = gzip.compress(data, mtime=0)[: rng.choice([None, -3, -30])]
        options = STYLES[style][-1] | (rng.choice(ODD_OPTIONS) if rng.random() < 0.3 else {})
        try:
            Source("", Options(**options), find_nearest).legend  # noqa: B018
        except mv.MazeError:  # two options name one symbol
            continue
        item, is_packed = compare_readers(data, options)
        outcomes.add((isinstance(item, mv.Maze), is_packed))
    assert outcomes >= {(True, True), (False, False)}


@pytest.mark.parametrize("goals", [3, 9000])
def test_the_nearest_of_many_goals(goals, monkeypatch):
    monkeypatch.setattr(plain_rows, "_PIECE_BYTES", 1 << 18)
    text = ("S" + "." * 999 + "G" * goals).ljust(10_000, ".")
    text = "".join(text[at : at + 100] + "\n" for at in range(0, len(text), 100))
    maze, is_packed = compare_readers(text, {"nearest": True})
    assert (maze.goal, is_packed) == ((10, 0), goals == 3)
    assert "more than one goal" in compare_readers(text, {})[0]


def test_the_labels_that_pandas_writes_are_dropped():
    labels = ",".join(map(str, range(130)))
    text = write("commas", "", random.Random(0))
    assert compare_readers(f"{labels}\n{text}", {}) == (mv.parse(text), True)


def test_the_map_of_a_scenario_is_packed_by_the_core(tmp_path, monkeypatch):
    (tmp_path / "a.map").write_text(write("map", MAP, random.Random(0)))
    (tmp_path / "a.scen").write_text("version 1\n0 a.map 130 21 1 0 1 1 1\n")
    expected = mv.read(tmp_path / "a.map", **ENDPOINTS)
    packed = []
    pack_rows = native.core.pack_rows
    monkeypatch.setattr(native.core, "pack_rows", lambda *a: packed.append(a) or pack_rows(*a))
    assert mv.read(tmp_path / "a.scen") == expected
    assert len(packed) == 3


def test_a_file_that_changes_while_it_is_packed_is_an_error(tmp_path, monkeypatch):
    text = write("drawn", "", random.Random(0))
    (tmp_path / "m.txt").write_text(text)
    pack_rows = native.core.pack_rows

    def touch_and_pack(*arguments):
        os.utime(tmp_path / "m.txt", (1, 1))
        return pack_rows(*arguments)

    monkeypatch.setattr(native.core, "pack_rows", touch_and_pack)
    with pytest.raises(mv.MazeError, match="changed while it was being read"):
        mv.read(tmp_path / "m.txt")


def test_reading_takes_less_than_half_a_byte_for_each_cell(tmp_path, monkeypatch):
    monkeypatch.undo()
    (tmp_path / "m.txt").write_bytes((b"0" * 3000 + b"\n") * 3000)
    tracemalloc.start()
    try:
        assert mv.read(tmp_path / "m.txt").goal == (2999, 2999)
        assert tracemalloc.get_traced_memory()[1] < 3000 * 3000 / 2
    finally:
        tracemalloc.stop()


def test_the_loop_against_numpy_on_random_bytes():
    """Each array has its own allocation, so that a sanitizer sees any read past its end."""
    rng = np.random.default_rng(0)
    packed_count = 0
    for _ in range(10 * EXAMPLES):
        first, stride, cols, after, rows = rng.integers([0, 1, 64, 0, 0], [4, 6, 270, 4, 7])
        offsets = first + stride * np.arange(cols)
        model = rng.integers(256, size=offsets[-1] + 1 + after, dtype=np.uint8)
        symbols = rng.choice(256, rng.choice([1, 2, 5, 60]), replace=False)
        roles = np.zeros(256, np.uint8)
        roles[symbols] = rng.choice([1, 1, 2, 2, 3], len(symbols))
        text = np.tile(model, (rows, 1))
        text[:, offsets] = rng.choice(symbols, (rows, cols))
        if rows and rng.random() < 0.4:
            text[rng.integers(rows), rng.choice([0, -1, rng.integers(len(model))])] ^= 128

        cells = text[:, offsets].reshape(-1)
        is_plain = roles[cells].all() and not np.delete(text != model, offsets, axis=1).any()
        packed = native.core.pack_rows(text, model, first, stride, cols, roles)
        assert (packed is not None) == is_plain
        if is_plain:
            packed_count += 1
            bits, listed = packed
            assert np.array_equal(bits, pack_bits(roles[cells] == 2))
            assert np.array_equal(cells[listed[:, 0]], listed[:, 1])
            assert (np.diff(listed[:, 0]) > 0).all()
            needed = {*np.unique(cells, return_index=True)[1], *np.flatnonzero(roles[cells] == 3)}
            assert needed <= set(listed[:, 0])
    assert packed_count > 5 * EXAMPLES


@pytest.mark.parametrize(
    ("first", "stride", "cols"),
    [(0, 1, 101), (37, 1, 64), (-1, 1, 64), (0, 0, 64), (0, 1, 63)],
)
def test_the_loop_refuses_cells_that_are_outside_a_row(first, stride, cols):
    text = np.zeros(200, np.uint8)
    with pytest.raises(ValueError, match="do not fit"):
        native.core.pack_rows(text, text[:100], first, stride, cols, np.ones(256, np.uint8))
