"""A clock that stands still while modules load."""

import importlib
import threading
import time
from typing import Any, Self

# Every import of a module that is not yet loaded, by statement or by call, goes through this
# module's `_find_and_load`. No public hook tells when an import ends.
_MACHINERY: Any = importlib.import_module("importlib._bootstrap")


class Stopwatch:
    """Times a `with` block, less the imports that its own thread makes."""

    seconds: float

    def __enter__(self) -> Self:
        self._thread: int | None = threading.get_ident()
        self._load, _MACHINERY._find_and_load = _MACHINERY._find_and_load, self._load_untimed
        self._began = time.perf_counter()
        return self

    def __exit__(self, *raised: object) -> None:
        self.seconds = time.perf_counter() - self._began
        _MACHINERY._find_and_load, self._thread = self._load, None

    def _load_untimed(self, *arguments: Any, **keywords: Any) -> Any:
        if (thread := threading.get_ident()) != self._thread:
            return self._load(*arguments, **keywords)
        self._thread, stopped = None, time.perf_counter()  # an import within it is not taken twice
        try:
            return self._load(*arguments, **keywords)
        finally:
            self._thread = thread
            self._began += time.perf_counter() - stopped
