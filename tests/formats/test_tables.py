"""Tables of costs as R, pandas and spreadsheets save them."""

import numpy as np
import pytest

import mazevec as mv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
INF = np.inf


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2"\n"1",4,2.5\n"2",7,3\n',
        '"","X1","X2"\n"1",4,2.5\n"2",7,3\n',
        '"";"V1";"V2"\n"1";4;2,5\n"2";7;3\n',
        '"V1","V2"\n4,2.5\n7,3\n',
        '"V1" "V2"\n"1" 4 2.5\n"2" 7 3\n',
        ",V1,V2\r\n1,4,2.5\r\n2,7,3\r\n",
        "sep=,\n,V1,V2\n1,4,2.5\n2,7,3\n",
        "Slopes\n\n, v1, v2,\n1, 4, 2.5,\n2, 7, 3,\n,,,\n",
        '"",0,1\n0,4,2.5\n1,7,3\n',
    ],
)
def test_labels_are_dropped(text):
    assert mv.parse(text, as_costs=True).map.costs.tolist() == [[4, 2.5], [7, 3]]


def test_rs_labels_round_a_maze():
    assert mv.parse('"","V1","V2"\n"1","S","#"\n"2",".","G"') == mv.parse("S#\n.G")


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2"\n"3",4,2\n"9",7,3\n',
        ",0,1,2\n5,4,2,2\n6,7,3,3\n",
        '"V1" "V2"\n"3" 4 2\n"9" 7 3\n',
        '"","east","west"\n"1",4,2\n"2",7,3\n',
    ],
)
def test_other_labels_are_never_costs(text):
    with pytest.raises(mv.MazeError, match=r"line 1: .*no labels at all"):
        mv.parse(text, as_costs=True)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("cols", [2, 3])
@pytest.mark.parametrize("spelling", ["5", "5.0"])
def test_empty_cells_anywhere_are_walls_once_they_are_named(tmp_path, cols, labelled, spelling):
    for pattern in range(2 ** (3 * cols) - 1):
        empty = (pattern >> np.arange(3 * cols) & 1).reshape(3, cols) == 1
        rows = [",".join(row) for row in np.where(empty, "", spelling)]
        if labelled:
            rows = [",0,1,2"[: 2 * cols], *(f"{at},{row}" for at, row in enumerate(rows))]
        (path := tmp_path / "a.csv").write_text("\n".join(rows) + "\n")
        found = mv.read_map(path, as_costs=True, wall=" ")
        assert np.array_equal(found.costs, np.where(empty, INF, 5)), rows


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("5.0,5.0\n,\n5.0,5.0", {}, "line 2: this row is empty"),
        ("5,5\n5,5\n,\n5,5\n5,5", {}, "line 3: this row is empty"),
        (",\n5.0,6.0\n7.0,8.0", {"goal": (1, 1)}, "line 1: this row is empty"),
        (",5,7,9\n,5,7,9", {"start": (0, 1)}, "the first column is empty"),
        (",0,1,2\n0,5.0,6.0,\n1,7.0,8.0,", {}, "line 2: cell 3 is empty"),
        (",0,1,2\n0,,5.0,6.0\n1,,7.0,8.0", {}, "line 2: cell 1 is empty"),
        ("0,1,2\n5.0,6.0,\n7.0,8.0,", {}, "line 2: cell 3 is empty"),
    ],
)
def test_empty_rows_and_columns_that_may_have_no_data_are_refused(text, options, cause):
    with pytest.raises(mv.MazeError, match=f"{cause}; .* --wall ' '"):
        mv.parse(text, as_costs=True, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",,\n,4,2.5\n,7,3\n,,", {}),
        ("Slopes of the hill,\n,\n4,2.5\n7,3", {"goal": (1, 1)}),
        ("2,2\n4,2.5\n,\n7,3", {}),
        (",4,2.5\n,,\n,7,3", {"goal": (1, 1), "format": "grid"}),
    ],
)
def test_empty_rows_and_columns_that_are_padding(text, options):
    assert mv.parse(text, as_costs=True, **options).map.costs.tolist() == [[4, 2.5], [7, 3]]


def test_a_map_is_not_shifted_by_an_empty_column(tmp_path):
    (path := tmp_path / "a.csv").write_text(",5,7\n,5,7\n")
    with pytest.raises(mv.MazeError, match="the first column is empty"):
        mv.read_map(path, as_costs=True)


@pytest.mark.parametrize(
    "text",
    [
        "-1,12,-1\n-1,40,-1\n-1,-1,-1",
        "-1,0,-1,\n-1,1,-1,\n-1,-1,-1",
        "Layer 12\n\n3 3\n-1 2.5 -1\n-1 nan -1\n-1 -1 -1",
        "[[-1, 12, -1], [-1, 4, -1], [-1, -1, -1]]",
    ],
)
def test_with_open_alone_every_other_number_is_a_wall(text):
    assert mv.parse(text, open=-1, goal=(0, 2)) == mv.parse("S#G\n.#.\n...")
    with pytest.raises(mv.MazeError, match="unknown symbol"):
        mv.parse(text, open=-1, wall=12)


def test_open_alone_with_more_numbers_than_there_are_stand_ins():
    rows = [
        "-1," * 99 + "-1",
        *(",".join(map(str, range(at, at + 100))) for at in range(0, 9000, 100)),
    ]
    assert mv.parse("\n".join(rows), open=-1, goal=(0, 99)).walls.sum() == 9000


def test_open_alone_makes_no_wall_of_a_letter_or_of_labels():
    with pytest.raises(mv.MazeError, match="unknown symbol 'x'"):
        mv.parse("5,x,5\n5,5,5", open=5)
    with pytest.raises(mv.MazeError, match="column labels"):
        mv.parse("0,1,2\n0,7,0\n0,0,0", open=0)


def test_a_line_of_spaces_under_a_table_is_no_row():
    assert mv.parse("5.0,\n5.0,5.0\n    \n", as_costs=True, wall=" ").shape == (2, 2)


def test_a_damaged_row_is_no_label():
    with pytest.raises(mv.MazeError, match="line 1"):
        mv.parse("X1\n00\n00")


def test_many_numbers_that_are_no_costs_are_not_offered_as_walls():
    with pytest.raises(mv.MazeError, match=r"or inf for a wall$"):
        mv.parse("5 -1 -2\n-3 -4 5", as_costs=True)
