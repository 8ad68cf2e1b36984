"""A real Dask cluster of worker processes, on loopback and with no dashboard."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pytest

import mazevec as mv
from mazevec.batch import cluster as connection


@contextlib.contextmanager
def local_cluster(workers, **options):
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
        **options,
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


@pytest.mark.parametrize(
    "flags", [["--path"], ["--movement", "octile"], ["--wrap", "rows", "--goal", "right", "--path"]]
)
def test_the_command_gives_the_same_rows(cluster, cli, flags):
    cli("generate", "braid", 31, "--count", 30, "-o", "stack.npz")
    cli("generate", "rooms", 50, "--count", 3, "-o", "three.txt")
    Path("bad.txt").write_text("S?G")
    here = cli("batch", ".", *flags)
    there = cli("batch", ".", *flags, "--scheduler", cluster.scheduler_address)
    assert (there.exit_code, there.stdout) == (1, here.stdout)
    assert there.stdout.count("\n") == 35


def test_a_worker_killed_mid_run_changes_nothing(cluster):
    mazes = [mv.generate("random20", 60, seed=seed) for seed in range(600)]
    options = {"strategy": "queue", "path": True}
    with distributed.Client(cluster, set_as_default=False) as client:
        results = mv.solve_many(mazes, executor=client.get_executor(pure=False), **options)
        found = [next(results)]
        assert any(client.processing().values())
        os.kill(
            next(iter(client.run(os.getpid).values())), getattr(signal, "SIGKILL", signal.SIGTERM)
        )
        found += results
    assert found == list(mv.solve_many(mazes, **options))


def test_a_scheduler_that_cannot_be_reached(cli, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    Path("a.txt").write_text("SG")
    with socket.socket() as unheard:  # ours, but it does not listen
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        result = cli("batch", "a.txt", "--scheduler", address, "-o", "out.csv")
    assert result.exit_code == 2
    assert "cannot reach" in result.stderr
    assert not Path("out.csv").exists()


def test_a_cluster_without_workers_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 1)

    def solve_after(cluster, event):
        with connection.connect(cluster.scheduler_address) as (executor, _):
            event()
            list(mv.solve_many([mv.parse("SG")], executor=executor))

    def retire():
        cluster.scale(0)
        cluster.sync(cluster._correct_state)

    with local_cluster(1) as cluster:
        with pytest.raises(mv.MazeError, match="no workers left"):
            solve_after(cluster, retire)
        with pytest.raises(mv.MazeError, match="has no workers"):
            solve_after(cluster, lambda: None)


def test_a_scheduler_that_goes_away_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 2)
    monkeypatch.setattr(connection, "WORKER_SECONDS", 2)

    def solve(cluster):
        with connection.connect(cluster.scheduler_address) as (executor, _):
            waiting = executor.submit(time.sleep, 3)
            cluster.close()
            waiting.result()

    with local_cluster(1) as cluster, pytest.raises(mv.MazeError, match="failed"):
        solve(cluster)


SCHEDULER = """
import distributed, sys
cluster = distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
    dashboard_address=None, worker_dashboard_address=None,
    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
)
print(cluster.scheduler_address, flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_scheduler_that_stops_answering_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 2)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def solve(process):
        with connection.connect(process.stdout.readline().strip()) as (executor, _):
            process.send_signal(signal.SIGSTOP)
            list(mv.solve_many([mv.parse("SG")] * 99, executor=executor))

    with subprocess.Popen([sys.executable, "-c", SCHEDULER], **pipes) as process:
        try:
            with pytest.raises(mv.MazeError, match="gave no answer for 2 s"):
                solve(process)
        finally:
            process.kill()
