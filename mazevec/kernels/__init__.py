"""Inner loops over flat arrays and integers. This is the only folder that imports Numba.

Importing Numba takes about a second, so the package's other folders import these modules inside
the functions that need them. The modules in `portable` are plain Python that Numba can also
compile.
"""

import functools
import importlib.util

from mazevec.kernels.forking import LOCKS, loading

INSTALL_HINT = "install it with `pip install numba`, or install mazevec with its `fast` extra"


@functools.cache
def numba_installed() -> bool:
    """Say whether Numba is there, without paying for its import."""
    try:
        return importlib.util.find_spec("numba") is not None
    except ImportError:
        return False


@functools.cache
def numba_works() -> bool:
    """Import Numba and the kernels, and say whether that went well. It refuses a newer NumPy."""
    if not numba_installed():
        return False
    try:
        with loading():
            import numba
            import numpy.ma  # noqa: F401 (Numba would load it on a kernel's first call)

            for name in ("detour", "flat_queue", "field", "lanes"):
                importlib.import_module(f"{__name__}.{name}")
            LOCKS[1:] = [numba.core.compiler_lock.global_compiler_lock]
    except ImportError as error:
        import warnings

        warnings.warn(f"running without Numba, which failed to load: {error}", stacklevel=2)
        return False
    return True
