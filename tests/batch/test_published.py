"""The Moving AI benchmarks, through `mazevec batch`."""

import csv
import io
import itertools

import numpy as np
import pytest

import mazevec as mv


def lengths(scenario):
    lines = scenario.read_text().splitlines()[1:]
    return np.array([float(line.split()[-1]) for line in lines if line.strip()])


def test_every_scenario(cli, data):
    result = cli("batch", data / "movingai")
    assert result.exit_code == 0
    found = {}
    for row in csv.DictReader(io.StringIO(result.stdout)):
        found.setdefault(row["source"], []).append(int(row["steps"]))
    scenarios = sorted((data / "movingai").glob("*.scen"))
    assert list(found) == list(map(str, scenarios))
    for scenario in scenarios:
        steps, length = np.array(found[str(scenario)]), lengths(scenario)
        within = (length - 0.01 <= steps) & (steps <= 2**0.5 * length + 0.01)
        assert (within | ((length == 0) & (steps == -1))).all(), scenario.name
        if scenario.name in ("maze512-1-0.map.scen", "maze-128-128-1-even-1.scen"):
            assert np.array_equal(steps, length)
        if scenario.name == "random-32-32-10-random-1.scen":
            assert (steps[0], steps[:50].sum(), steps[:50].max()) == (16, 1113, 53)


def test_auto_one_query_at_a_time(data):
    scenario = data / "movingai" / "maze512-1-0.map.scen"
    steps = [mv.solve(maze).steps for maze in mv.read_all(scenario)]
    assert len(steps) == 11_960
    assert steps == pytest.approx(lengths(scenario), abs=0)


def test_octile_movement_gives_the_published_lengths(cli, data):
    scenarios = [
        *sorted((data / "movingai").glob("*.scen")),
        data / "voxels" / "Simple.3dmap.3dscen",
    ]
    for scenario in scenarios:
        lines = [line.split() for line in scenario.read_text().splitlines()]
        published = [row[8 if len(row) > 8 else 6] for row in lines if len(row) > 7]
        result = cli("batch", scenario, "--movement", "octile")
        costs = np.array([float(row["cost"]) for row in csv.DictReader(io.StringIO(result.stdout))])
        length = np.array(published, float)
        # The published lengths are rounded, some to six figures and some to two decimals.
        places = max(len(text.partition(".")[2]) for text in published)
        close = np.isclose(costs, length, rtol=1e-5, atol=10.0**-places)
        assert (close | ((length == 0) & (costs == -1))).all(), scenario.name


def test_voxels_with_six_neighbours(data):
    mazes = itertools.islice(mv.read_all(data / "voxels" / "Simple.3dmap.3dscen"), 5)
    assert [mv.solve(maze).steps for maze in mazes] == [24, 41, 37, 54, 46]
