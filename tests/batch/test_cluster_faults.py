"""Real clusters on loopback whose processes have the wrong install, or run out of memory."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import distributed
import numpy as np
import pytest

import mazevec as mv
from mazevec.batch import cluster as connection
from tests.batch.test_cluster import local_cluster

SERVE = """
import asyncio, distributed, sys

async def serve(kind, *scheduler):
    options = {"nthreads": 1} if scheduler else {"port": 0, "dashboard": False}
    async with getattr(distributed, kind)(
        *scheduler, host="127.0.0.1", dashboard_address="127.0.0.1:0", **options
    ) as server:
        print(server.address, flush=True)
        await server.finished()

asyncio.run(serve(*sys.argv[1:]))
"""
HIDE = """
import sys
sys.hidden = {name: sys.modules.pop(name) for name in [*sys.modules] if name.startswith("mazevec")}
"""
RESTORE = """
import sys
for name in [name for name in sys.modules if name.startswith("mazevec")]:
    del sys.modules[name]
sys.modules.update(sys.hidden)
"""
MISSING = HIDE + "sys.modules['mazevec'] = None\n"
OLD = f"""{HIDE}
sys.modules["mazevec"] = old = type(sys)("mazevec")
old.__version__, old.__path__ = "0.0.1", []
"""
OTHER_ENGINE = f"""{HIDE}
sys.modules.update(sys.hidden)
sys.modules["mazevec.native"] = native = type(sys)("mazevec.native")
vars(native).update(vars(sys.hidden.get("mazevec.native", native)))
native.name_engine = lambda: "other"
"""


@contextlib.contextmanager
def serving(*arguments, prelude=""):
    """Yield the address of a scheduler or a worker, in a process of its own."""
    command = [sys.executable, "-c", prelude + SERVE, *arguments]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": Path(mv.__file__).parents[1]}
    with subprocess.Popen(command, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client():
    with (
        serving("Scheduler") as address,
        serving("Worker", address),
        distributed.Client(address, set_as_default=False) as client,
    ):
        client.run(exec, "import mazevec.batch.tasks", {})
        yield client


@contextlib.contextmanager
def installed(run, code):
    run(exec, code, {})
    try:
        yield
    finally:
        run(exec, RESTORE, {})


@pytest.fixture
def batch(cli, client):
    Path("a.txt").write_text("S.G")
    return lambda *flags: cli("batch", "a.txt", "--scheduler", client.scheduler.address, *flags)


@pytest.mark.parametrize("role", ["scheduler", "worker"])
@pytest.mark.parametrize(
    ("code", "words"), [(MISSING, "has no mazevec"), (OLD, "has mazevec 0.0.1")], ids=["no", "old"]
)
def test_a_wrong_install_is_one_line(client, batch, monkeypatch, role, code, words):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 2)
    (worker,) = client.nthreads()
    on_worker = role == "worker"
    with installed(client.run if on_worker else client.run_on_scheduler, code):
        result = batch("-o", "out.csv")
    (line,) = result.stderr.splitlines()
    assert f"the {role} at {worker if on_worker else client.scheduler.address} {words}" in line
    assert f"install mazevec {mv.__version__} there" in line
    assert (result.exit_code, Path("out.csv").exists()) == (2, False)
    assert [*client.nthreads()] == [worker]


OTHER_PYTHON = """
import platform
platform.real_version = platform.python_version_tuple
platform.python_version_tuple = lambda: ("3", "1", "0")
"""


@pytest.mark.parametrize("role", ["scheduler", "worker"])
def test_another_python_is_one_line(client, batch, role):
    run = client.run if role == "worker" else client.run_on_scheduler
    run(exec, OTHER_PYTHON, {})
    try:
        result = batch()
    finally:
        run(exec, "import platform; platform.python_version_tuple = platform.real_version", {})
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, f"the {role} at" in line, "has Python 3.1;" in line) == (
        2,
        True,
        True,
    )


def test_another_engine_matters_only_for_paths_and_budgets(client, batch):
    with installed(client.run, OTHER_ENGINE):
        assert batch().stdout.endswith("a.txt,0,2,\n")
        for flags in (["--path"], ["--budget", 0]):
            result = batch(*flags)
            (line,) = result.stderr.splitlines()
            assert (result.exit_code, result.stdout, "the other engine" in line) == (2, "", True)
    with installed(client.run_on_scheduler, OTHER_ENGINE):  # it does not search
        assert batch("--path").stdout.endswith("a.txt,0,2,,RR\n")


def test_a_worker_that_joins_later_is_checked_and_lives(client):
    address = client.scheduler.address

    def keep_all_busy(executor):
        for task in [executor.submit(time.sleep, 0.05) for _ in range(8)]:
            task.result()

    with (
        connection.connect(address) as (executor, _),
        serving("Worker", address, prelude=MISSING) as late,
    ):
        with pytest.raises(mv.MazeError, match=f"the worker at {late} has no mazevec"):
            keep_all_busy(executor)
        assert late in client.nthreads()
        client.retire_workers([late])


GREEDY = """
import time
from mazevec.batch import tasks

def solve_series(series, source, first, settings, solve=tasks._solve_series):
    if source.startswith("greedy") and first <= 1 < first + len(series):
        held = b"x" * 400_000_000
        time.sleep(60)
    return solve(series, source, first, settings)

tasks._solve_series = solve_series
"""


def test_an_item_that_gets_its_worker_killed_is_an_error_row(cli):
    np.save("greedy.npy", np.zeros((3, 2, 2), bool))
    Path("greedy.txt").write_text("S.G\n\nS.G\n\nS.G\n")
    Path("a.txt").write_text("SG")
    files = "a.txt", "greedy.npy", "greedy.txt", "a.txt"
    expected = cli("batch", *files).stdout.splitlines()
    with local_cluster(1, memory_limit=400e6, preload=[GREEDY]) as cluster:
        cluster.scheduler.allowed_failures = 0  # or each costs four workers
        result = cli("batch", *files, "--scheduler", cluster.scheduler_address)
    found = result.stdout.splitlines()
    changed = [row for row, before in zip(found, expected, strict=True) if row != before]
    assert [row.split(",")[:3] for row in changed] == [[name, "1", ""] for name in files[1:3]]
    assert (result.exit_code, all("memory" in row for row in changed)) == (1, True)
