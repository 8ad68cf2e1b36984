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


def test_a_row_of_empty_cells_gets_a_note():
    with pytest.warns(UserWarning, match="line 2 is read as a blank line; .* --wall ' '"):
        assert mv.parse("5.0,5.0\n,\n5.0,5.0", as_costs=True).shape == (2, 2)


def test_a_line_of_spaces_under_a_table_is_no_row():
    assert mv.parse("5.0,\n5.0,5.0\n    \n", as_costs=True, wall=" ").shape == (2, 2)


def test_a_damaged_row_is_no_label():
    with pytest.raises(mv.MazeError, match="line 1"):
        mv.parse("X1\n00\n00")


def test_many_numbers_that_are_no_costs_are_not_offered_as_walls():
    with pytest.raises(mv.MazeError, match=r"or inf for a wall$"):
        mv.parse("5 -1 -2\n-3 -4 5", as_costs=True)
