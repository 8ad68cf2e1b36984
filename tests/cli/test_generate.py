from pathlib import Path

import pytest

import mazevec as mv


@pytest.mark.parametrize("name", ["m.txt", "m.npz", "m.txt.gz"])
def test_several_mazes_have_rising_seeds(cli, name):
    assert cli("generate", "rooms", "20x40", "--seed", 5, "--count", 3, "-o", name).exit_code == 0
    assert list(mv.read_all(name)) == [mv.generate("rooms", (20, 40), seed=s) for s in (5, 6, 7)]


def test_prints_what_solve_reads(cli):
    assert cli("solve", input=cli("generate", "dfs", 21, "--unsolvable").stdout).output == "-1\n"


@pytest.mark.parametrize("arguments", [["dfs", 9, "--count", 2], ["dfs", "x"], ["nope", 9]])
def test_a_failure_leaves_the_old_file(cli, arguments):
    Path("m.png").write_text("mine")
    assert cli("generate", *arguments, "-o", "m.png").exit_code == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("m.png", "mine")]
