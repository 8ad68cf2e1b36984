"""The build backend: scikit-build-core, with a compiler chosen for this machine.

It takes the first of three routes that works:

1. The machine's own GCC or Clang. If that builds `probe.cpp`, any later error fails the install.
2. The Clang in PyPI's `ziglang`, which becomes a build requirement only on this route.
3. No core at all. The package then runs on its SciPy engine. `-Cwheel.cmake=false` asks for this.
"""

import os
import platform
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, str | list[str]]

HERE = Path(__file__).parent
ZIG = "ziglang==0.17.*"  # its options change between minor versions
WITH_NINJA: Settings = {"cmake.args": "-GNinja", "ninja.make-fallback": "false"}
WITHOUT_CORE: Settings = {"wheel.cmake": "false"}


def find_compiler() -> str | None:
    """Return the command of a compiler on this machine that can build the core."""
    if sys.platform == "win32":
        return None  # MSVC has no vector types, and MinGW's GCC misaligns them on the stack
    usual = [sysconfig.get_config_var("CXX"), "c++", "g++", "clang++"]
    candidates = [os.environ["CXX"]] if os.environ.get("CXX") else filter(None, usual)
    return next(filter(builds_probe, candidates), None)


def builds_probe(compiler: str) -> bool:
    """Say whether a compiler can compile and link `probe.cpp`."""
    command = [compiler] if Path(compiler).is_file() else shlex.split(compiler)
    command += shlex.split(os.environ.get("CXXFLAGS", ""))
    command += ["-std=c++20", "-shared", "-fPIC", str(HERE / "probe.cpp")]
    with tempfile.TemporaryDirectory() as folder:
        try:
            result = subprocess.run([*command, "-o", f"{folder}/probe.so"], capture_output=True)
        except OSError:
            return False
    return result.returncode == 0


def can_have_core(settings: Settings) -> bool:
    """Say whether the core is wanted, and this Python could load it."""
    has_headers = Path(sysconfig.get_path("include"), "Python.h").is_file()
    return settings.get("wheel.cmake") != "false" and has_headers and sys.maxsize > 2**32


def zig_is_available() -> bool:
    """Say whether PyPI has `ziglang` for this machine. Requiring it elsewhere would be an error."""
    if sys.platform == "darwin" and int(platform.mac_ver()[0].split(".")[0]) < 12:
        return False
    is_common_processor = platform.machine().lower() in ("x86_64", "amd64", "aarch64", "arm64")
    return is_common_processor and sys.platform in ("linux", "darwin", "win32")


def get_requires_for_build_wheel(config_settings: Settings | None = None) -> list[str]:
    settings = config_settings or {}
    if can_have_core(settings):
        if find_compiler():
            return build.get_requires_for_build_wheel(settings)
        if zig_is_available():
            return [*build.get_requires_for_build_wheel(settings | WITH_NINJA), ZIG, "ninja"]
    return build.get_requires_for_build_wheel(settings | WITHOUT_CORE)


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    # The metadata is the same on every route, and this one needs no CMake.
    settings = (config_settings or {}) | WITHOUT_CORE
    return build.prepare_metadata_for_build_wheel(metadata_directory, settings)


get_requires_for_build_editable = get_requires_for_build_wheel
prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    return build_by_best_route(build.build_wheel, wheel_directory, config_settings or {})


def build_editable(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    return build_by_best_route(build.build_editable, wheel_directory, config_settings or {})


def build_by_best_route(
    hook: Callable[[str, Settings], str], folder: str, settings: Settings
) -> str:
    """Call one of scikit-build-core's hooks, and return the name of the wheel that it made."""
    if can_have_core(settings):
        if compiler := find_compiler():
            os.environ["CXX"] = compiler
            return hook(folder, settings)
        try:
            return build_with_zig(hook, folder, settings)
        except (Exception, SystemExit) as error:  # it exits when a compiler fails
            print(f"Building the core with Zig failed: {error!r}", file=sys.stderr)
    print(
        "warning: mazevec is built without its compiled core, which needs a 64-bit Python with its "
        "headers, and GCC 11, Clang 14 or ziglang. It will run on NumPy and SciPy alone.",
        file=sys.stderr,
    )
    return hook(folder, settings | WITHOUT_CORE)


def build_with_zig(hook: Callable[[str, Settings], str], folder: str, settings: Settings) -> str:
    import ziglang

    program = Path(ziglang.__path__[0], "zig.exe" if sys.platform == "win32" else "zig")
    toolchain: Settings = {
        "cmake.toolchain-file": (HERE / "zig.cmake").as_posix(),
        "cmake.define.ZIG": program.as_posix(),
    }
    # Zig's cache would otherwise stay in the home folder, which a container may not have.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ.setdefault("ZIG_GLOBAL_CACHE_DIR", cache)
        os.environ.setdefault("ZIG_LOCAL_CACHE_DIR", os.environ["ZIG_GLOBAL_CACHE_DIR"])
        return hook(folder, settings | WITH_NINJA | toolchain)
