"""Inner loops over flat arrays and integers. This is the only folder that imports Numba.

Importing Numba takes about a second, so the package's other folders import these modules inside
the functions that need them. The modules in `portable` are plain Python that Numba can also
compile.
"""

import functools
import importlib.util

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
    """Import Numba, and say whether that went well. It refuses a NumPy newer than itself."""
    if not numba_installed():
        return False
    try:
        import numba  # noqa: F401
    except ImportError as error:
        import warnings

        warnings.warn(f"running without Numba, which failed to load: {error}", stacklevel=2)
        return False
    return True
