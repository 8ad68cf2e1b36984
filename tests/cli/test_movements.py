"""Diagonals, costs and volumes in `solve` and `render`."""

import json
import os

import numpy as np
import pytest
from PIL import Image

from mazevec.canvas import PATH

OPEN = "S...\n....\n...G"


def test_solve_prints_the_cost_and_diagonals_in_brackets(cli):
    result = cli("solve", "--movement", "octile", "--path", "--show", input="S..\n...\n..G")
    assert result.output == "2.828427125\n(DR)(DR)\nS..\n.+.\n..G\n"
    assert cli("solve", "--movement", "king", input=OPEN).output == "3\n"
    assert cli("solve", "--movement", "octile", input="S#\n#G").output == "-1\n"


def test_json_has_a_cost_only_where_moves_differ(cli):
    octile, king = (
        json.loads(cli("solve", "--json", "--movement", name, input=OPEN).stdout)
        for name in ("octile", "king")
    )
    assert (octile["steps"], octile["cost"]) == (3, pytest.approx(1 + 8**0.5))
    assert "cost" not in king


def test_pictures_with_costs(cli):
    np.save("c.npy", [[1, 9, 1], [1, 9, 1], [0.5, 0.5, 0.5]])
    for name in ("c.png", "c.gif"):
        result = cli("render", "c.npy", "--as-costs", "--goal", "0,2", "-o", name)
        assert result.exit_code == 0
    pixels = np.asarray(Image.open("c.png"))
    assert (pixels[:, len(pixels) // 2] == PATH).argmax() > 2 * len(pixels) // 3  # the way round
    assert Image.open("c.gif").n_frames > 3


@pytest.mark.parametrize("command", [["solve", "--show"], ["render", "-o", "v.png"]])
def test_a_volume_is_not_drawn(cli, command):
    np.save("v.npy", np.zeros((2, 2, 2), bool))
    result = cli(*command, "v.npy", "--ndim", 3)
    assert (result.exit_code, result.stdout, os.listdir()) == (2, "", ["v.npy"])
    assert "volume" in result.stderr
