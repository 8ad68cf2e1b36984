import gzip
import json
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import mazevec as mv
from mazevec.formats import stream
from tests import oracle


def steps_of(text, tmp_path, **options):
    (tmp_path / "m").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [mv.solve(maze).steps for maze in mv.read_all(tmp_path / "m", **options)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("s##\n...\n..e", {}, [4]),
        ("S.#\r..G\r", {}, [3]),
        ("\tS.#\n\t..G\n", {}, [3]),
        ("2x3\nS.#\n..G", {}, [3]),
        ("2\nS.\n.G", {}, [2]),
        ("2\n\nS.\n.G\n\nSG", {}, [2, 1]),
        ("S.G\n\nS#G", {}, [2, -1]),
        ("S.#\n\n..G\n\n...", {}, [3]),
        ("S#G\n.#.\n\n...", {}, [6]),
        ("00\n00\n\n01\n10", {}, [2, -1]),
        ("00\n00\n\n00\n00", {"format": "grid"}, [4]),
        ("00\n\n00\n00", {"format": "several"}, [1, 2]),
        ("```json\n[[0, 0]]\n```\n", {}, [1]),
        ("Maze one\n2 2\nS.\n.G\nMaze two\n1 2\nSG", {}, [2, 1]),
        ("Big maze\n========\nS.\n.G", {}, [2]),
        ("Maze\n\nS...\n...G", {}, [4]),
        ("# saved by hand\n0 0 1\n1 0 0", {}, [3]),
        ("0 0\n1 0", {}, [2]),
        ("2 2\n0 0\n0 0\n0 0", {}, [2]),
        ("2 4\n0 0 0 1\n1 1 0 0", {}, [4]),
        ("2 3\n0 0 1 1\n000\n000", {"one_based": False}, [2]),
        ("2 5\n0 0\n1 1\n0 0 0 0 0\n0 0 0 0 0", {"one_based": False}, [2]),
        ("...\n...", {"start": (1, 1), "goal": (2, 3), "one_based": True}, [3]),
        ("S.S\n..G", {"start": (0, 2)}, [1]),
        ("S01\n10G", {}, [3]),
        ("2 0 1\n1 0 3", {"start_mark": 2, "goal_mark": 3}, [3]),
        ("0,255,0\n0,0,0", {"wall": 255, "goal": (0, 2)}, [4]),
        ("S|G\n + \n   ", {"wall": "+-|"}, [6]),
        ("FALSE,TRUE\nFALSE,FALSE", {}, [2]),
        ("0,0;1,0\n0,0;0,0", {}, [2]),
        ('"S","#"\n".","G"', {}, [2]),
        ('"S#G"\n"..."', {}, [4]),
        ("2,3\nS#G,\n...,", {}, [4]),
        ("2,3,\nS,#,G\n,,", {}, [4]),
        (",,,\n,S,#,G\n,.,.,.", {}, [4]),
        (",0,1,2\n0,0,1,0\n1,0,0,0", {}, [3]),
        ("0,1,2\n0,1,0\n0,0,0", {}, [3]),
        ("S#G\n # \n   ", {}, [6]),
        ("3 3\nS#\n\n #G", {}, [4]),
        ("  2 3\n  S#G\n     ", {}, [4]),
        ("  #####\n  #S G#\n  #####", {}, [2]),
        ("1 3\nS G", {}, [2]),
        ("1 2\nS G", {}, [1]),
        ("S G", {"open": " "}, [2]),
        ("Größe zwei\nS.\n.G".encode("utf-8-sig"), {}, [2]),
        ("S█\n.G".encode("utf-32"), {}, [2]),
        ("S#\n.G".encode("utf-16-be"), {}, [2]),
        ("[[0 1]\n [0 0]]", {}, [2]),
        ("array([[0., 1.],\n [0., 0.]], dtype=float32)", {}, [2]),
        ("import numpy as np\nm = np.array([[False, True],  # top row\n [False, False]])", {}, [2]),
        ("int m[2][2] = { {0, 1}, /* top */ {0, 0}, };  // done", {}, [2]),
        ("char[][] m = new char[][] {{'S', '#'}, {' ', 'G'}};", {}, [2]),
        ("[[S, #], [., G]]", {}, [2]),
        ("[0, 1]\n[0, 0]", {}, [2]),
        ("((0, 1), (0, 0))", {}, [2]),
        ('["S\\u2588", ".G"]', {}, [2]),
        ("[[[0, 0]], [[0, 1], [1, 0]]]", {}, [1, -1]),
        ('[["S.", ".G"], ["SG"]]', {}, [2, 1]),
        ('{"name": "a", "maze": [[0, 1], [0, 0]]}', {}, [2]),
        ("; 0\nS.\n.G\n\n; 1\n; by me\nSG", {}, [2, 1]),
        ("// 7\n00\n10", {}, [2]),
        ("Room 7\n00100\n00000", {}, [5]),
        ("SIZE\n\nS.\n.G", {}, [2]),
        ("Лабиринт 1\nS.\n.G", {}, [2]),
        ("2×3\nS\xa0.\xa0.\n.\xa0.\xa0G", {}, [3]),
        (",0,1\n0,0,1\n1,0,0", {}, [2]),
        (",0\n0,0\n1,0\n2,0", {}, [2]),
        ("0,1\nFalse,True\nFalse,False", {}, [2]),
        ("0\n0.0\n0.0", {}, [1]),
        ("1,inf\n1,1", {"wall": "inf", "open": 1}, [2]),
        ("3 3\nS G\n. .\n...", {"wall": " "}, [6]),
        (
            '[{"g": ["SG"], "h": ["S.G"]}, {"g": [[false, true], [false, false]]}]',
            {"key": "g"},
            [1, 2],
        ),
        ("[Level one]\nS.\n.G", {}, [2]),
        ("(1) Easy maze\nS.#\n..G", {}, [3]),
        ("Size = (2, 3)\nS.#\n..G", {}, [3]),
        ("Maze 100x100\nS.#\n..G", {}, [3]),
        ("N=2 M=3\nS.#\n..G", {}, [3]),
        ("rows 2\ncols 3\nS.#\n..G", {}, [3]),
        ("2\nCase 1:\n1 2\nSG\nCase 2:\n1 3\nS.G", {}, [1, 2]),
        ("Maze 1\n2 3\nS#G\n   \nMaze 2\n2 3\nS#G\n   \n", {}, [4, 4]),
        ("3 4\nS#G\n # \n # \n   \n", {}, [8]),
        ("3 4\nS,#,G\n,#,\n,,\n#,#,#\n", {}, [6]),
        ("1,1,1\nS,1,G\n,,\n", {}, [4]),
        ("S,,1\n1,,\n1,1,G", {}, [4]),
        (",S,1,G\n,0,0,0\n,,,", {}, [4]),
        ("2 4\n0 0 1 1\n....\n....", {"one_based": False}, [2]),
        ("4 3\n0 0 1 0" + "\n0 0 0" * 4, {"one_based": False}, [1]),
        ("S██\n..G", {}, [3]),
        ("[0, 1, 0]\n[0, 0, 0]\n\n[0, 1, 0]\n[0, 0, 0]\n", {}, [3, 3]),
        ("[0, 0]\n\n[0, 0]\n\n[0, 0]", {}, [3]),
        ("[0, 0]\n\n[0, 0]\n[0, 0]", {"format": "grid"}, [3]),
        ("Maze one\n2 3\n[[0, 1, 0],\n[0, 0, 0]]", {}, [3]),
        ("m = [\n [0, 1],  # 0\n [0, 0],  # 1\n]", {}, [2]),
        ("np.array([[0, 1], [0, 0]], bool)", {}, [2]),
        ("array(\n[[0, 1], [0, 0]])", {}, [2]),
        ('{"legend": {"#": "wall"}, "size": [1, 2], "grid": [[0, 0]]}', {}, [1]),
        (
            "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\nGTS\r\n.E.",
            {"start": (0, 0), "goal": (0, 2)},
            [4],
        ),
    ],
)
def test_read(text, options, expected, tmp_path):
    assert steps_of(text, tmp_path, **options) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n\n", "empty"),
        ("1 2\nSG\n..", "line 1: the header says 1 rows"),
        ("2 2\nS.\n.G\n7", "line 4"),
        ("2 2\nS.\n.G\nstart at the top", "line 4"),
        ("3\n1 2\nSG\n1 2\nSG", "3 mazes, but 2"),
        ("1 2\nSG\n0 0\n1 2\nSG", "line 3"),
        ("XXXX\nS...\n...G", "line 1: unknown symbol 'X'"),
        ("Maze\nS...\n...G", "if this line is a title"),
        ("XOXO\nOXOX\n\nS.\n.G", "line 1: unknown symbol 'X'"),
        ("*OX\nXO#", "--wall"),
        ("2 3 1 1 2 3\n000\n000", "line 1"),
        ("start 0 2, goal 1 0\n000\n000", "no start"),
        ("3 2\n1 1\n2 2\n...\n...", "x and y"),
        ("1\n0\n0", "--format"),
        ("0,0\n,\n0,0\n0,0", "line 2: .*--format several"),
        ("S.1\n..G", "mixes"),
        ("S·G".encode("cp1252"), "save the file as UTF-8"),
        ("S.\n.G".encode("utf-16")[:-1], "truncated"),
        ("S.E\n..G", "more than one goal"),
        ("S.B", "not a pair"),
        ("S00\n000", "no goal"),
        ("0 10 0\n0 0 0", "'10'"),
        ("0,,0\n0,0,0", "line 1: cell 2 is empty"),
        (",0,1\n0,1,", "line"),
        ("0,0.5\n0,0", "'0.5'"),
        ("S G", "--open"),
        ("2 3\nS#\n##G", "line 2"),
        ("S\n ##\n  G", "right of the grid"),
        ("  #S#\n  G #\n  # #\n    #\n  ###", "left of the grid"),
        ("S# \n\n # \n  G", "blank line may be a row"),
        ("1 900000000\nS G", "far shorter"),
        ("[[0, 1], [0, 0]", "never closed"),
        ("[[0, 1], [0]]", "1 cells"),
        ("[[0, 0], [0, 0]]\nstart = (1, 0)", "line 2"),
        ("[[0, 0, ..., 0], [0, 0, ..., 0]]", "'...'"),
        ("[0, 1, 0]", "no shape"),
        ("0 3", "no side of 0"),
        ("3\n2\n0\n3 1", "line"),
        ("4 2\n S\n\nG\n\n", "line 1: the header says 4 rows"),
        ("2 4\n\nS\n\n G\n", "rows or the width first"),
        ("2 3\nS #\n  G\n0 1\n", "line 4"),
        (" *   \nS # G\n#####\n", "line 1: unknown symbol"),
        (" *\nS # G\n#####\n", "line 1: unknown symbol"),
        ("3 4\nS#G\n #\n\n###", "rows or the width first"),
        ("2 3\nS#G\n # \n   \n", "but 3 rows follow"),
        ("[0, 0]\n\n[0, 0]\n[0, 0]", "line 2: .*--format several"),
        ("int m[3][3] = {{0, 1, 0}, {0, 1, 0}};", "given as 3 by 3"),
        ('{"width": 3, "height": 3, "walls": [[0, 1], [1, 1]]}', "given as 3 by 3"),
        ("# start (0, 1), goal (0, 0)\nmaze = [[0, 0]]", "no start"),
        ('{"grid": [[0, 0]], "p": [0, 1], "q": [0, 0]}', "no start"),
        ('{"grid": [[0, 0]], "meta": {"sx": 1}}', "no start"),
        ('[{"grid": ["SG"]}]', "one JSON object"),
        ("[[0, __import__('os')]]", "line 1"),
        ("[" * 100_000, "nest"),
        ('{"a":' * 100_000, "nests"),
        ('{"maze": [[0, 0]], "start": [1, 0]}', "x and y"),
        ('{"a": [[0, 0]], "b": [[0, 0]]}', "--key"),
        ("type octile\nheight 1\nwidth 2\nmap\n..", "--start"),
        ("type octile\nheight 900000\nwidth 900000\nmap\n..", "900000 rows"),
        (b"\xcf\xfa\xed\xfe\x07\x00\x00\x01", "binary"),
        (b"\x7fELF\x02\x01\x01\x00\x00\x00", "binary"),
        ("█S\n.G".encode("utf-16-le"), "no byte-order mark.*save it as UTF-8"),
        (b"\xff\xd8\xff\xe0", "JPEG"),
        (gzip.compress(b"S.\n.G" * 100, mtime=0)[:-12], "truncated"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refused(text, cause, tmp_path):
    with pytest.raises(mv.MazeError, match=cause) as refusal:
        steps_of(text, tmp_path)
    assert str(refusal.value).startswith(str(tmp_path / "m"))


def test_read_wants_exactly_one_maze_and_an_existing_file(tmp_path):
    with pytest.raises(mv.MazeError, match="read_all"):
        mv.parse("SG\n\nGS")
    with pytest.raises(mv.MazeError, match="No such file"):
        mv.read(tmp_path / "missing")


def test_a_file_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(stream, "MAX_BYTES", 1000)
    with pytest.raises(mv.MazeError, match="over the limit"):
        mv.parse(gzip.compress(b"S" + b"." * 2000 + b"G"))


def test_a_first_row_that_may_be_labels():
    assert mv.parse("0,1\n0,0", format="grid").shape == (2, 2)
    assert mv.parse("0,1\n0,0", format="table").shape == (1, 2)
    with pytest.raises(mv.MazeError, match=r"line 1: .*column labels that pandas writes"):
        mv.parse("0,1\n0,0")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("éééé\n\nS...\n...G".encode("latin-1"), 1),
        ("Лабиринт 1\nS.\n.G".encode("cp1251"), 1),
        ("S..\r\n.██\r\n..G".encode("cp437"), 2),
        ("███\nS.G".encode("cp437"), 1),
        ("█████\n█S G█\n█████".encode("cp437"), 1),
        ("[['S', '█'],\n ['.', 'G']]".encode("cp437"), 1),
        ("+--+--+\n|S |·G|\n+--+--+".encode("cp1252"), 2),
        ("S . .\r. . .\r.\xa0.\xa0G".encode("mac-roman"), 3),
        (b"\xef\xbb\xbfS.\n\xdbG", 2),
        (b"1 2\nSG\n" * 30_000 + b"1 3\nS\xdbG\n", 60_002),
        (b"S" + b"...\n." * 30_000 + b"\xdb.G\n", 30_001),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_text_in_an_old_code_page_is_refused_with_its_line(data, line, pack, tmp_path):
    with pytest.raises(mv.MazeError, match=rf"m, line {line}: .*save the file as UTF-8"):
        steps_of(pack(data), tmp_path)


def test_a_title_may_be_in_an_old_code_page():
    assert mv.parse("Größe zwei\nS.\n.G".encode("cp1252")) == mv.parse("S.\n.G")


def test_costs_that_count_up_from_a_wall_may_be_labels():
    with pytest.raises(mv.MazeError, match="column labels that pandas writes"):
        mv.parse("0,1,2\n1,1,1", as_costs=True, wall=0, start=(0, 1))
    assert mv.parse("0,1,2\n1.0,1.0,1.0", as_costs=True, wall=0).shape == (1, 3)


def test_digits_are_a_cost_each_where_spaces_are_cells():
    found = mv.parse("S 12 13\n11 12 G", as_costs=True, open=" ")
    assert found == mv.parse("S.12.13\n11.12.G", as_costs=True)


def test_uneven_gaps_between_floors(tmp_path):
    volume = "00\n00\n\n00\n00\n"
    assert mv.parse(volume + "\n" + volume, ndim=3).shape == (4, 2, 2)
    (path := tmp_path / "m").write_text(volume + "\n\n" + volume)
    with pytest.raises(mv.MazeError, match="uneven"):
        mv.read(path, ndim=3)
    assert mv.read(path, ndim=3, format="grid").shape == (4, 2, 2)
    assert [maze.shape for maze in mv.read_all(path, ndim=3, format="several")] == [(2, 2, 2)] * 2


def test_equal_blocks_may_be_floors():
    text = "S..\n...\n\n...\n..G"
    with pytest.raises(mv.MazeError, match=r"line 3: .*--ndim 3"):
        mv.parse(text)
    assert mv.parse(text, ndim=3).shape == (2, 2, 3)
    assert mv.parse(text, format="grid").shape == mv.parse(text, ndim=2).shape == (4, 3)


@pytest.mark.parametrize(
    ("text", "symbol"), [("# s # #\n# - - #\n# # g #", "-"), ("1002\n0202\n0003", "2")]
)
def test_an_unknown_symbol_is_named_before_the_layout_is_blamed(text, symbol):
    with pytest.raises(mv.MazeError, match=f"unknown symbol '{symbol}'"):
        mv.parse(text)


def test_a_grid_of_several_bands():
    maze = mv.generate("random", (700, 800))
    assert mv.parse(f"700 800\n{maze}") == maze
    with pytest.raises(mv.MazeError, match=r"line 700: unknown symbol '\?' in cell 800"):
        mv.parse(str(maze)[:-1] + "?")


@st.composite
def written(draw):
    """A maze, its text in some form, the options to read it, and whether it may be refused."""
    maze = draw(oracle.mazes(st.integers(1, 6), st.integers(1, 6)))
    assume(maze.start != maze.goal)
    wall, floor = draw(st.sampled_from(["#.", "█.", "# ", "10"]))
    marks = draw(st.sampled_from(["SG", "se", "AB", "ab", floor * 2]))
    options = {"start": maze.start, "goal": maze.goal} if marks == floor * 2 else {}
    rows = str(maze).translate(str.maketrans("#.SG", wall + floor + marks)).split("\n")
    form = draw(st.sampled_from(["", "", " ", ",", ", ", ";", "\t", "json", "rows", "c"]))
    assume(not form == floor == " ")  # a space is a cell or a separator, never both
    if form in ("json", "c"):
        text = json.dumps([[int(c) if c.isdigit() else c for c in row] for row in rows])
        lines = [text if form == "json" else "m = " + text.translate(str.maketrans('[]"', "{}'"))]
    elif form == "rows":
        lines = json.dumps(rows, indent=2).split("\n")
    else:
        header = draw(st.sampled_from([None, "{0} {1}", "{0},{1}", "{0}\n{1}"]))
        lines = [form.join(row) for row in rows]
        if header:
            lines = header.format(*maze.shape).split("\n") + lines
        if floor != " ":
            pad = draw(st.sampled_from(["", "  "]))
            lines = [pad + line + pad for line in lines]
        lines = draw(st.sampled_from([[], ["A maze of some size", ""]])) + lines
    end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text = end.join(lines) + draw(st.sampled_from(["", end]))
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    spaces_unclear = not re.search(r"[.01]", "".join(rows)) and (floor == " " or form == " ")
    narrow = (floor == "0" and maze.shape[1] <= 2) or (form == "rows" and maze.shape[1] == 1)
    unclear = spaces_unclear or narrow
    return maze, gzip.compress(data) if draw(st.booleans()) else data, options, unclear


@given(written())
def test_any_maze_in_any_form_reads_back_equal(example):
    maze, data, options, unclear = example
    try:
        found = mv.parse(data, **options)
    except mv.MazeError:
        if unclear:
            return
        raise
    if found.shape == maze.shape or not unclear:
        assert found == maze
    assert mv.solve(found).steps == mv.solve(maze).steps


PIECES = [*"SG.#01 ,;\t\n\n[]{}\"'x-=", "2 2\n", "0 0\n", "1\n", "1.0", "Title", "█", "version 1\n"]
LINES = [
    "0",
    "1",
    "2",
    "0 0",
    "0 1",
    "2 2",
    "1 3",
    "0 0 1 1",
    "Hi",
    "",
    "  ",
    "S G",
    "S.",
    ".G",
    ",,",
]
LINES += ["S,,G", "[0, 1]", "[]", "# #"]
SOUND = "S.#\n#..\n..G\n"


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.binary(max_size=40)
    | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
    | st.lists(st.sampled_from(LINES), max_size=7).map("\n".join)
    | st.builds(
        lambda at, piece: SOUND[:at] + piece + SOUND[at:],
        st.integers(0, 12),
        st.sampled_from(PIECES),
    ),
    st.sampled_from([{}, {"one_based": True}, {"open": " "}, {"start": (0, 0), "goal": (0, 1)}]),
    st.sampled_from(
        [None, None, None, "judge", "grid", "brackets", "map", "scen", "npy", "npz", "picture"]
    ),
)
def test_any_bytes_give_a_maze_or_a_refusal(data, options, format):
    try:
        maze = mv.parse(data, format=format, **options)
    except mv.MazeError:
        return
    # Each wall was written, with a symbol that may mean one.
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
    assert maze.walls.sum() <= len(re.findall("[#█1]", text))
