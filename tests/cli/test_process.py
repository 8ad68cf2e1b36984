"""What only a real process shows: imports, signals, pipes and a full disk."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mazevec

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or fork")
COMMAND = [sys.executable, "-m", "mazevec"]
BATCH = ["batch", "in.npz", "--strategy", "queue", "-o", "out.csv"]


def run(command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


@pytest.mark.parametrize(
    ("side", "movement", "allowed"),
    [(30, "straight", set()), (1000, "straight", set()), (600, "king", set())],
)
def test_a_one_off_solve_loads_only_what_it_repays(cli, side, movement, allowed):
    cli("generate", "random20", side, "-o", "m.txt")
    arguments = "solve", "m.txt", "--movement", movement
    result = run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments])
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert int(result.stdout) == mazevec.solve(mazevec.read("m.txt", movement=movement)).steps
    assert loaded & {"numba", "scipy", "rich", "PIL", "matplotlib", "distributed"} == allowed


@pytest.fixture
def unbroken(cli):
    """A run that takes a few seconds, in several ranges, and the rows that it ends with."""
    cli("generate", "empty", 256, "--count", 130, "-o", "in.npz")
    return cli("batch", "in.npz").stdout


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        pytest.param(lambda process: process.send_signal(signal.SIGINT), 130, marks=needs_posix),
        (subprocess.Popen.kill, 1 if os.name == "nt" else -9),
    ],
    ids=["interrupt", "kill"],
)
def test_resuming_after_a_signal(cli, unbroken, stop, status):
    with subprocess.Popen([*COMMAND, *BATCH], stderr=subprocess.PIPE, text=True) as process:
        while not (Path("out.csv").exists() and Path("out.csv").stat().st_size > 100):
            assert process.poll() is None
            time.sleep(0.01)
        stop(process)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert Path("out.csv").read_text() != unbroken
    assert cli(*BATCH, "--resume").exit_code == 0
    assert Path("out.csv").read_text() == unbroken


HOLD_LOCK = """
import sys
from mazevec.results.output import open_results

with open_results("out.csv", may_exist=True):
    print("locked", flush=True)
    sys.stdin.read()
"""


def test_a_lock_lets_readers_in_and_dies_with_its_process(cli):
    Path("a.txt").write_bytes(b"SG\n\nS.G\n")
    arguments = "batch", "a.txt", "-o", "out.csv"
    cli(*arguments)
    whole = Path("out.csv").read_bytes()
    Path("out.csv").write_bytes(whole[:-3])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLD_LOCK], **pipes) as holder:
        assert holder.stdout.readline() == "locked\n"
        for flag in ("--resume", "--force"):
            result = cli(*arguments, flag)
            assert (result.exit_code, "another run" in result.stderr) == (2, True)
        assert Path("out.csv").read_bytes() == whole[:-3]
        holder.kill()
        holder.wait()
    assert cli(*arguments, "--resume").exit_code == 0
    assert Path("out.csv").read_bytes() == whole


@needs_posix
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("SIGTERM", ["label", "in.npz", "--what", "diameter", "--force"]),
        ("SIGHUP", ["generate", "dfs", "255", "--count", "5000", "--force"]),
    ],
)
def test_a_terminated_run_leaves_no_draft(cli, name, arguments):
    cli("generate", "empty", 256, "--count", 130, "-o", "in.npz")
    Path("out.npz").write_text("old")
    sent = signal.Signals[name]
    options = {"preexec_fn": lambda: signal.signal(sent, signal.SIG_DFL)}  # even under `nohup`
    with subprocess.Popen([*COMMAND, *arguments, "-o", "out.npz"], **options) as process:
        while not any(Path().glob(".*.draft")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(sent)
    assert process.returncode == -sent
    assert (sorted(os.listdir()), Path("out.npz").read_text()) == (["in.npz", "out.npz"], "old")


TERMINATED_WHILE_WRITING = """
import glob, os, signal
from mazevec.cli import main

def terminate_before(act):
    def terminate(*given):
        if glob.glob(".*.draft"):  # and not while a library writes its cache
            signal.raise_signal(signal.SIGTERM)
        return act(*given)

    return terminate

signal.signal(signal.SIGTERM, signal.SIG_DFL)
os.fsync, os.remove = map(terminate_before, (os.fsync, os.remove))  # `timeout` sends two
main()
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["render", "a.txt", "-o", "out.png"],
        ["compare", "a.txt", "--strategy", "queue", "--repeats", "1", "--plot", "out.png"],
        ["batch", "a.txt", "-o", "out.csv"],
    ],
    ids=lambda arguments: arguments[0],
)
@needs_posix
def test_every_writer_cleans_up_after_sigterm(cli, arguments):
    Path("a.txt").write_text("SG")
    Path("out.png").write_text("old")
    result = run([sys.executable, "-c", TERMINATED_WHILE_WRITING, *arguments])
    assert (result.returncode, list(Path().glob(".*"))) == (-signal.SIGTERM, [])
    assert Path("out.png").read_text() == "old"


@needs_posix
def test_resuming_after_a_full_disk(cli, unbroken):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = run([*COMMAND, *BATCH[:2], *BATCH[4:]], preexec_fn=limit)
    assert (result.returncode, Path("out.csv").stat().st_size) == (2, 1000)
    assert "--resume" in result.stderr
    cli(*BATCH[:2], *BATCH[4:], "--resume")
    assert Path("out.csv").read_text() == unbroken


@pytest.mark.parametrize(
    "arguments",
    [
        ["batch", "a.txt"],
        ["solve", "a.txt"],
        ["generate", "dfs", "9"],
        ["compare", "a.txt", "--strategy", "queue"],
    ],
)
def test_a_closed_pipe_ends_quietly(cli, arguments):
    Path("a.txt").write_text("SG")
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_closed_standard_error_stops_nothing(cli):
    Path("a.txt").write_text("SG")
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["batch", "a.txt", "--strategy", "backtrack", "-o", "out.csv"]
    assert subprocess.run([*COMMAND, *arguments], stderr=writer).returncode == 0
    os.close(writer)
    assert Path("out.csv").read_text().endswith("a.txt,0,1,\n")


def test_redirected_output_is_no_input(cli):
    Path("a.txt").write_text("SG")
    with open("out.csv", "w") as out:
        assert subprocess.run([*COMMAND, "batch", "."], stdout=out).returncode == 0


FORK_WHILE_LOADING = """
import multiprocessing, sys, threading, time
import mazevec as mv

maze = mv.parse("S...G")
search = lambda: mv.solve(maze, strategy="wavefront")
threading.Thread(target=search).start()
while "scipy" not in sys.modules:
    time.sleep(0.001)
child = multiprocessing.get_context("fork").Process(target=search, daemon=True)
child.start()
child.join(60)
print(child.exitcode)
"""


@needs_posix
def test_a_fork_during_another_threads_first_search():
    assert run([sys.executable, "-c", FORK_WHILE_LOADING]).stdout == "0\n"


AS_ON_WINDOWS = """
import os, types, click.core
from mazevec.cli import main
click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
main()
"""


def test_a_star_stays_a_star_on_windows(cli):
    Path("a.txt").write_text("S*G\n...")
    result = run([sys.executable, "-c", AS_ON_WINDOWS, "solve", "a.txt", "--wall", "*"])
    assert (result.stdout, result.stderr) == ("4\n", "")


def test_a_code_page_that_lacks_the_signs_of_the_table(cli):
    Path("é.txt").write_text("SG")
    command = [*COMMAND, "compare", "é.txt", "--strategy", "queue", "--repeats", "1"]
    result = run(command, env=os.environ | {"PYTHONIOENCODING": "cp866"})
    assert (result.returncode, "1x" in result.stdout, "\\xe9.txt" in result.stdout) == (
        0,
        True,
        True,
    )
