"""Which files a folder yields."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.formats.test_ascii_grids import HEADER
from tests.formats.test_ros import SETTINGS

RUN = "batch", "in", "--start", "0,0", "--goal", "0,2", "-o", "out.csv"


@pytest.fixture
def add_rasters(cli):
    Path("in").mkdir()
    Image.new("L", (3, 1), 255).save("in/a.png")
    Path("in/z.txt").write_text("...")

    def add():
        Path("in/b.asc").write_text(HEADER + "0 0 0\n0 0 0")
        Path("in/c.yaml").write_text(SETTINGS.replace("negate: 0", "negate: no"))
        for name in ("d.tif", "e.TIFF"):
            Image.new("L", (3, 1), 255).save(f"in/{name}")

    return add


def list_sources():
    return [Path(row.split(",")[0]).name for row in Path("out.csv").read_text().split()[1:]]


def test_a_folder_yields_rasters(cli, add_rasters):
    add_rasters()
    assert cli(*RUN).exit_code == 0
    assert list_sources() == ["b.asc", "c.yaml", "d.tif", "e.TIFF", "z.txt"]


@pytest.mark.parametrize("edition", [{}, {"edition": 2}])
def test_a_run_resumes_only_if_the_folder_yields_the_same_files(cli, add_rasters, edition):
    cli(*RUN)
    meta = json.loads(Path("out.csv.meta.json").read_bytes())
    meta["inputs"] |= edition
    Path("out.csv.meta.json").write_text(json.dumps(meta), encoding="utf-8")
    unfinished = Path("out.csv").read_bytes()[:-5]
    Path("out.csv").write_bytes(unfinished)
    assert "1 kept from before" in cli(*RUN, "--resume").stderr
    assert list_sources() == ["a.png", "z.txt"]

    Path("out.csv").write_bytes(unfinished)
    add_rasters()
    result = cli(*RUN, "--resume")
    assert (result.exit_code, "other inputs" in result.stderr) == (2, True)
    assert Path("out.csv").read_bytes() == unfinished
