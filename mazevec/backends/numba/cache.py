"""Keeping compiled kernels on disk. Any fault here is a miss, and costs only a compilation.

Numba's own cache has one index for all the signatures of a function, which two processes can write
crosswise, and it trusts what it reads. It also checks a kernel against its own source file alone,
and would miss an edit to a helper. Here each signature is one file, which is written whole or not
at all, begins with its checksum, and is named after an *edition* of all the compiled sources.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize

from mazevec.backends.numba import before_compiling
from mazevec.files import replacing

_BACKENDS = Path(__file__).parents[1]
SOURCES = sorted(
    [
        *_BACKENDS.glob("*.py"),
        *_BACKENDS.glob("numba/**/*.py"),
        *_BACKENDS.glob("textbook/*.py"),
        *_BACKENDS.parent.glob("model/*.py"),
    ]
)
_SUFFIX = f".{sys.implementation.cache_tag}.kernel"


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:16].encode()


@functools.cache
def _find_store() -> tuple[Any, Path, str]:
    """Return Numba's serialiser, the folder that it would use for this file, and the edition."""
    serialiser = caching.CompileResultCacheImpl(_digest)
    versions = f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
    edition = _digest(b"".join([versions, *(source.read_bytes() for source in SOURCES)]))
    return serialiser, Path(serialiser.locator.get_cache_path()), edition.decode()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one function. Numba calls these two methods with its compiler's lock held."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"

    def _path(self, signature: Any, codegen: Any) -> Path:
        _, folder, edition = _find_store()
        key = repr((signature, codegen.magic_tuple(), numba.config.BOUNDSCHECK))
        return folder / f"{edition}.{self._name}.{_digest(key.encode()).decode()}{_SUFFIX}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(Exception):
            checksum, data = self._path(signature, context.codegen()).read_bytes().split(b"\n", 1)
            if checksum == _digest(data):
                return _find_store()[0].rebuild(context, pickle.loads(data))
        for announce in before_compiling:
            announce()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            serialiser, folder, edition = _find_store()
            for old in folder.glob(f"*{_SUFFIX}"):
                if not old.name.startswith(edition):
                    with contextlib.suppress(OSError):
                        old.unlink()
            if serialiser.check_cachable(compiled):
                data = serialize.dumps(serialiser.reduce(compiled))
                serialiser.locator.ensure_cache_path()
                with replacing(self._path(signature, compiled.codegen)) as out:
                    out.write(_digest(data) + b"\n" + data)
