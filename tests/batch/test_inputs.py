"""Which files a folder yields, now and to a run that an earlier release began."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.formats.test_esri import HEADER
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


def test_a_run_that_passed_over_rasters_resumes_without_them(cli, add_rasters):
    cli(*RUN)
    add_rasters()
    assert "other inputs" in cli(*RUN, "--resume").stderr  # this release would have seen them
    meta = json.loads(Path("out.csv.meta.json").read_text())
    del meta["inputs"]["edition"]
    Path("out.csv.meta.json").write_text(json.dumps(meta))
    Path("out.csv").write_bytes(Path("out.csv").read_bytes()[:-5])
    assert "1 kept from before" in cli(*RUN, "--resume").stderr
    assert list_sources() == ["a.png", "z.txt"]
