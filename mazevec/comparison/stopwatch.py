"""A stopwatch that does not count the time spent importing modules.

A preparation step runs only once for each map, so it cannot be warmed up. Without this, whichever
step first needs SciPy would be charged for loading it.
"""

import contextlib
import importlib.util
import sys
import threading
import time
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self


class Stopwatch:
    """Times a `with` block, minus the imports that its own thread makes.

    Inside the block it is an import hook: the first finder on `sys.meta_path`.
    """

    seconds: float

    def __enter__(self) -> Self:
        self._thread = threading.get_ident()
        self._running = True
        sys.meta_path = [self, *sys.meta_path]  # a new list: another thread may be reading the old
        self._began = time.perf_counter()
        return self

    def __exit__(self, *raised: object) -> None:
        self.seconds = time.perf_counter() - self._began
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the time of a block out."""
        self._running = False
        stopped = time.perf_counter()
        try:
            yield
        finally:
            self._began += time.perf_counter() - stopped
            self._running = True

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Find a module with the other finders, and make it load with the stopwatch paused."""
        if not self._running or threading.get_ident() != self._thread:
            return None
        with self.paused():
            spec = importlib.util.find_spec(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _UntimedLoader(spec, self)  # type: ignore[assignment]
        return spec


class _UntimedLoader:
    """Wraps a module's loader until the module runs, as `importlib.util.LazyLoader` does."""

    def __init__(self, spec: ModuleSpec, watch: Stopwatch) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._watch = watch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        with self._watch.paused():
            return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        with self._watch.paused():
            self._loader.exec_module(module)
