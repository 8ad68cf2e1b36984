"""The Moving AI benchmarks, through `mazevec batch`."""

import csv
import io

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
