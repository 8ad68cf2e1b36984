"""The table of back ends."""

from typing import NamedTuple

from mazevec.backends import numba, scipy, textbook
from mazevec.backends.protocol import Backend, Kernel

BACKENDS: tuple[Backend, ...] = (numba, scipy, textbook)

NUMBA_HINT = "install it with `pip install numba`, or install mazevec with its `fast` extra"

before_compiling = numba.before_compiling


class Offer(NamedTuple):
    """A kernel that can run here."""

    name: str
    kernel: Kernel
    compiled: bool


def find_kernel(name: str, compile: bool) -> Offer | None:
    """Return the first back end's kernel of that name, or None.

    Unless `compile` is set, compiled back ends come last, and so load only if they are needed.
    """
    for backend in sorted(BACKENDS, key=lambda backend: compile != backend.COMPILED):
        if kernel := backend.load().get(name):
            return Offer(name, kernel, backend.COMPILED)
    return None


def can_compile() -> bool:
    """Load the compiled back ends, and say whether one works."""
    return any(backend.COMPILED and backend.load() for backend in BACKENDS)


def is_compiler_installed() -> bool:
    """Guess `can_compile` without loading anything."""
    return any(backend.COMPILED and backend.is_installed() for backend in BACKENDS)
