"""Which route the build backend takes. CI installs by each of them for real."""

import importlib
import sys
import sysconfig

import pytest

from tests.engines import ROOT

pytest.importorskip("scikit_build_core")


@pytest.fixture
def backend(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "building")
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("CXX", "")  # the backend sets it, and this undoes that
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", "unused")
    monkeypatch.setenv("ZIG_LOCAL_CACHE_DIR", "unused")
    module = importlib.import_module("backend")
    monkeypatch.setattr(module.build, "get_requires_for_build_wheel", lambda settings: [])
    return module


def build(backend, error=None):
    """Return the settings of each attempt to build. One that compiles raises `error`, if any."""
    attempts = []

    def hook(folder, settings):
        attempts.append(settings)
        if error and settings != backend.WITHOUT_CORE:
            raise error

    backend.build_by_best_route(hook, "dist", {})
    return attempts


def test_a_working_compiler_needs_no_zig_and_its_errors_count(backend):
    if not backend.find_compiler():
        pytest.skip("needs GCC or Clang")
    assert backend.get_requires_for_build_wheel() == []
    assert build(backend) == [{}]
    with pytest.raises(SystemExit):
        build(backend, SystemExit(1))


@pytest.mark.parametrize("compiler", ["/nonexistent", sys.executable])
def test_no_usable_compiler_asks_for_zig(backend, monkeypatch, compiler):
    monkeypatch.setenv("CXX", compiler)
    monkeypatch.setattr(backend, "zig_is_available", lambda: True)
    assert backend.ZIG in backend.get_requires_for_build_wheel()
    monkeypatch.setattr(backend, "zig_is_available", lambda: False)
    assert backend.get_requires_for_build_wheel() == []


def test_a_failure_of_zig_leaves_the_scipy_engine(backend, monkeypatch, capsys):
    monkeypatch.setenv("CXX", "/nonexistent")
    monkeypatch.setitem(sys.modules, "ziglang", pytest)  # any package will do
    with_zig, without_core = build(backend, SystemExit(1))
    assert with_zig["cmake.toolchain-file"].endswith("zig.cmake")
    assert without_core == backend.WITHOUT_CORE
    assert "without its compiled core" in capsys.readouterr().err


def test_missing_headers_leave_the_scipy_engine(backend, monkeypatch, tmp_path):
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    assert backend.get_requires_for_build_wheel() == []
    assert build(backend) == [backend.WITHOUT_CORE]
