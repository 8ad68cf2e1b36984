"""`--device cuda` on `batch` and `label`."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.pipeline.gpu import kernels
from tests.gpu.conftest import forget_cupy
from tests.gpu.test_contract import make


@pytest.fixture
def stack(cli):
    walls, starts, goals = make((30, 30), 20)
    np.savez("s.npz", walls=walls, start=starts, goal=goals)
    return walls, starts, goals


@pytest.mark.parametrize("options", [(), ("--movement", "king", "--on-wall", "unreachable")])
def test_batch_writes_the_same_rows(cupy, cli, stack, monkeypatch, options):
    walls, starts, goals = stack
    np.savez("outside.npz", walls=walls, start=starts + 3, goal=goals)
    for name, text in (("a.txt", "S.#\n..G\n"), ("b.txt", "S#G\n"), ("c.txt", "S?G\n")):
        with open(name, "w") as file:
            file.write(text)
    if not options:
        with open("thin.txt", "w") as file:
            file.write("+---+---+\n| S | G |\n+   +   +\n|       |\n+---+---+\n")
    expected, searched, search = cli("batch", ".", *options), [], kernels.search
    monkeypatch.setattr(
        kernels, "search", lambda job, king: searched.append(job.items) or search(job, king)
    )
    found = cli("batch", ".", "--device", "cuda", *options)
    assert (found.exit_code, found.stdout) == (expected.exit_code, expected.stdout)
    assert sum(searched) >= 43


def test_label_writes_the_same_arrays(cupy, cli, stack):
    cli("label", "s.npz", "-o", "cpu.npz", "--on-wall", "unreachable")
    result = cli("label", "s.npz", "-o", "gpu.npz", "--on-wall", "unreachable", "--device", "cuda")
    assert "cannot do diameter or regions, so the CPU does" in result.stderr
    with np.load("cpu.npz") as expected, np.load("gpu.npz") as found:
        assert found.files == expected.files
        for name in {*found.files} - {"path_mask"}:
            np.testing.assert_array_equal(found[name], expected[name], strict=True)
        verdicts = mv.check_masks(*stack, found["path_mask"], on_wall="unreachable")
        assert (verdicts.optimal == (found["steps"] >= 0)).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("batch", "--path", "--budget", 9), "--path or --budget"),
        (("batch", "--strategy", "queue"), "--strategy"),
        (("batch", "--movement", "octile"), "euclidean diagonals"),
        (("label", "--as-costs"), "costs"),
        (("label", "--ndim", 3), "a volume"),
    ],
)
def test_refusals(cli, stack, arguments, words):
    output = "o.npz" if "label" in arguments else "o.csv"
    result = cli(*arguments, "s.npz", "-o", output, "--device", "cuda")
    assert (result.exit_code, os.listdir()) == (2, ["s.npz"])
    assert f"cannot do {words}" in result.stderr
    assert "use the CPU" in result.stderr


@pytest.mark.parametrize("command", [("batch", "-o", "o.csv"), ("label", "-o", "o.npz")])
@pytest.mark.parametrize(
    ("error", "words"),
    [
        (None, "not installed"),
        ("cudaErrorInsufficientDriver: CUDA driver version\nis insufficient", "driver is missing"),
        ("cudaErrorNoDevice: no CUDA-capable device is detected", "no CUDA-capable device"),
    ],
)
def test_no_gpu_is_one_line(emulated, cli, stack, monkeypatch, command, error, words):
    def count_devices():
        raise RuntimeError(error)

    monkeypatch.setattr(emulated.cuda.runtime, "getDeviceCount", count_devices)
    if not error:
        monkeypatch.setitem(sys.modules, "cupy", None)
    forget_cupy()
    result = cli(*command, "s.npz", "--device", "cuda")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, os.listdir()) == (2, ["s.npz"])
    assert "CuPy" in line
    assert words in line


@pytest.mark.parametrize("command", [("batch", "-o", "o.csv"), ("label", "-o", "o.npz")])
def test_a_card_too_old_for_cuda_13_is_one_line(emulated, cli, stack, monkeypatch, command):
    def refuse(*_, **__):
        raise emulated.CompileException("nvrtc: error: invalid value for --gpu-architecture")

    monkeypatch.setattr(emulated.Device, "compute_capability", "70")
    with monkeypatch.context() as patch:
        patch.setattr(emulated, "RawModule", refuse)
        result = cli(*command, "s.npz", "--device", "cuda", "--on-wall", "unreachable")
        with pytest.raises(mv.MazeError, match="`cuda12` extra"):
            mv.Map(emulated.asarray(stack[0]))
    assert "`cuda12` extra" in result.stderr.splitlines()[-1]
    assert (result.exit_code, os.listdir()) == (2, ["s.npz"])
    monkeypatch.setattr(emulated.cuda.nvrtc, "getVersion", lambda: (12, 9))
    assert cli(*command, "s.npz", "--device", "cuda", "--on-wall", "unreachable").exit_code == 0


@pytest.mark.parametrize("compiling", [True, False])
def test_a_gpu_that_fails_is_one_line(emulated, cli, stack, monkeypatch, compiling):
    def fail(*_, **__):
        raise (emulated.CompileException if compiling else RuntimeError)("out of\norder")

    monkeypatch.setattr(emulated, "RawModule" if compiling else "zeros", fail)
    Path("old.csv").write_text("old")
    result = cli("batch", "s.npz", "--device", "cuda", "-o", "old.csv", "--force")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, line.endswith("out of order")) == (2, True)
    assert Path("old.csv").read_text() == "old"
    walls = emulated.asarray(stack[0])
    for attempt in (mv.Map, lambda walls: mv.best_moves(walls, (0, 0))):
        with pytest.raises(mv.MazeError, match="out of order"):
            attempt(walls)
