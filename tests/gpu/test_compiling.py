"""The kernels compile under NVRTC, which is what CuPy uses, and which needs no GPU."""

import ctypes
import itertools
from importlib import metadata

import pytest

from mazevec.cuda.runtime import read_source
from tests.gpu.conftest import skip_unless_needed

KINDS = [{"KING": king, "FIELDS": fields} for king, fields in itertools.product((0, 1), (0, 1))]
VARIANTS = [
    ("intake", {}),
    *(("labels", {"KING": king}) for king in (0, 1)),
    *(("dilation", kind | {"TALL": 1, "WIDE": 1}) for kind in KINDS),
    *(("dilation", kind | {"TALL": 2, "WIDE": 3}) for kind in KINDS[1:3]),
    *(("tiles", kind | {"SHARED": kind["KING"]}) for kind in KINDS),
]


@pytest.fixture(scope="module")
def nvrtc():
    try:
        files = metadata.files("nvidia-cuda-nvrtc-cu12")
    except metadata.PackageNotFoundError:
        skip_unless_needed(
            "compilers", "NVRTC is not installed; the `dev` extra brings it on Linux"
        )
    names = ("libnvrtc-builtins.so", "libnvrtc.so")  # the second looks for the first by name
    paths = [file.locate() for name in names for file in files if file.name.startswith(name)]
    return [ctypes.CDLL(str(path)) for path in paths][-1]


def compile_text(nvrtc, text, constants, card=90):
    """Return the errors and warnings, after compiling to machine code: by default an H100's."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert not nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), text.encode(), b"k.cu", 0, None, None
    )
    options = ["--std=c++17", f"-arch=sm_{card}", "--diag-suppress=177"]  # an unused constant
    options += [f"-D{name}={value}" for name, value in constants.items()]
    listed = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    status = nvrtc.nvrtcCompileProgram(program, len(options), listed)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    nvrtc.nvrtcGetProgramLog(program, log := ctypes.create_string_buffer(size.value))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return status, log.value.decode()


@pytest.mark.parametrize(("file", "constants"), VARIANTS)
def test_a_kernel_compiles(nvrtc, file, constants):
    assert compile_text(nvrtc, read_source(file), constants) == (0, "")


@pytest.mark.parametrize("card", [60, 70], ids=["P100", "V100"])
@pytest.mark.parametrize(("file", "constants"), dict(VARIANTS).items())
def test_cuda_12_compiles_for_the_cards_that_it_is_advised_for(nvrtc, file, constants, card):
    status, log = compile_text(nvrtc, read_source(file), constants, card)
    assert status == 0, log  # it may warn that they are old


def test_a_missing_constant_is_an_error(nvrtc):
    status, log = compile_text(nvrtc, read_source("labels"), {})
    assert status
    assert '"KING" is undefined' in log
