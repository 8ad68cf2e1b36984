"""From a file to its answer, and one form of a file against another that holds the same mazes."""

import csv
import gzip
import io
import json
from functools import partial

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from mazevec import cli

SIDE = 2048
CORNERS = {"start": (0, 0), "goal": (SIDE - 1, SIDE - 1)}
FILES = 16  # in one call of `solve_many`
HEADER = f"{SIDE} {SIDE}\n".encode()
MAP_HEADER = f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n".encode()


def as_text(walls, wall=b"#", open_=b".", marks=b"SG", gap=b"", end=b"\n"):
    cells = np.where(walls, np.uint8(ord(wall)), np.uint8(ord(open_)))
    if marks:
        cells[0, 0], cells[-1, -1] = marks
    rows = (gap.join(row.view("S1")) if gap else row.tobytes() for row in cells)
    return end.join(rows) + end


def as_png(walls, mode):
    Image.fromarray(~walls).convert(mode).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def read_bytes(path):
    with open(path, "rb") as file:
        return file.read()


def unzip(path):
    with gzip.open(path) as file:
        return file.read()


def decode_picture(path):
    with Image.open(path) as image:
        image.load()


# Each form's suffix, its content, the options that it needs, and how to get only its bytes.
FORMS = {
    "text": (".txt", as_text, {}, read_bytes),
    "text with a header": (".txt", lambda walls: HEADER + as_text(walls), {}, read_bytes),
    "text with CRLF": (".txt", partial(as_text, end=b"\r\n"), {}, read_bytes),
    "`.map`": (
        ".map",
        lambda walls: MAP_HEADER + as_text(walls, b"@", marks=b""),
        CORNERS,
        read_bytes,
    ),
    "CSV of 0 and 1": (
        ".csv",
        partial(as_text, wall=b"1", open_=b"0", marks=b"", gap=b","),
        {},
        read_bytes,
    ),
    "gzipped text": (".txt.gz", lambda walls: gzip.compress(as_text(walls), 6), {}, unzip),
    "PNG, 1 bit": (".png", partial(as_png, mode="1"), CORNERS, decode_picture),
    "PNG, grey": (".png", partial(as_png, mode="L"), CORNERS, decode_picture),
    "PNG, RGB": (".png", partial(as_png, mode="RGB"), CORNERS, decode_picture),
}


@pytest.mark.parametrize("form", FORMS)
def test_from_a_file_to_its_answer(race, form, tmp_path):
    walls = np.random.default_rng(0).random((SIDE, SIDE)) < 0.2
    walls[:4, :4] = walls[-4:, -4:] = False
    suffix, write, options, read = FORMS[form]
    path = tmp_path / f"maze{suffix}"
    path.write_bytes(write(walls))
    paths = [path] * FILES

    def solve():
        return [found.steps for found in mv.solve_many(paths, workers=1, **options)]

    def only_read():
        for each in paths:
            read(each)

    answers = race({"mazevec": solve, "baseline": only_read}, "files", form, items=FILES)
    assert answers["mazevec"] == [mv.solve(mv.Maze(walls)).steps] * FILES


def run_batch(path):
    output = path.with_name(path.name + ".csv")
    cli.program(["batch", str(path), "-o", str(output), "--force"], standalone_mode=False)
    return output


def list_steps(output):
    with output.open() as rows:
        return [int(row["steps"]) for row in csv.DictReader(rows)]


def test_many_mazes_as_text(race, tmp_path):
    walls = np.random.default_rng(0).random((100_000, 8, 8)) < 0.2
    walls[:, 0, 0] = walls[:, -1, -1] = False
    np.savez(tmp_path / "m.npz", walls=walls)
    text = np.full((len(walls), 8, 9), ord("\n"), np.uint8)
    text[:, :, :8] = np.where(walls, np.uint8(ord("#")), np.uint8(ord(".")))
    text[:, 0, 0], text[:, 7, 7] = b"SG"
    (tmp_path / "m.txt").write_bytes(b"".join(b"8 8\n" + maze.tobytes() for maze in text))
    calls = {
        "subject": partial(run_batch, tmp_path / "m.txt"),
        "baseline": partial(run_batch, tmp_path / "m.npz"),
    }
    row = "`mazevec batch` on 100,000 8×8 mazes as text, against `.npz`"
    answers = race(calls, "commands", row)
    assert list_steps(answers["subject"]) == list_steps(answers["baseline"])


@pytest.mark.parametrize("form", ["`true` and `false`", "an object"])
def test_json(race, form):
    walls = np.random.default_rng(0).random((1000, 1000)) < 0.3
    walls[0, 0] = walls[-1, -1] = False
    digits = walls.astype(int).tolist()
    text = json.dumps({"grid": digits} if form == "an object" else walls.tolist())
    calls = {"subject": partial(mv.parse, text), "baseline": partial(mv.parse, json.dumps(digits))}
    row = f"`parse` on 1000×1000 JSON as {form}, against rows of 0 and 1"
    answers = race(calls, "commands", row)
    assert answers["subject"] == answers["baseline"] == mv.Maze(walls)


def test_a_scenario_whose_maps_alternate(race, tmp_path):
    rows = []
    for seed in range(2):
        walls = mv.generate("random20", 128, seed=seed).walls
        cells = "\n".join(map("".join, np.where(walls, "@", ".")))
        (tmp_path / f"{seed}.map").write_text(f"type octile\nheight 128\nwidth 128\nmap\n{cells}")
        endpoints = (
            np.random.default_rng(seed).choice(np.argwhere(~walls.T), (10_000, 2)).reshape(-1, 4)
        )
        rows.append(
            [f"0 {seed}.map 128 128 {a} {b} {c} {d} 0\n" for a, b, c, d in endpoints.tolist()]
        )
    (tmp_path / "grouped.scen").write_text("version 1\n" + "".join(rows[0] + rows[1]))
    (tmp_path / "mixed.scen").write_text("version 1\n" + "".join(map(str.__add__, *rows)))
    calls = {
        "subject": partial(run_batch, tmp_path / "mixed.scen"),
        "baseline": partial(run_batch, tmp_path / "grouped.scen"),
    }
    row = "`mazevec batch` on a scenario that alternates two maps, against one that groups them"
    answers = race(calls, "commands", row)
    mixed = list_steps(answers["subject"])
    assert mixed[::2] + mixed[1::2] == list_steps(answers["baseline"])
