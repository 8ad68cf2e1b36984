"""Checking that writing to `out` changes the array that the user means, and no input.

Two objects can be the same data without sharing memory, since a file can be opened twice. And an
object can accept an assignment without passing it on to the store that it shows.
"""

import mmap
import os
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.lazy import is_lazy


def overlap_error() -> MazeError:
    return MazeError("out shares memory or a file with an input, which it would overwrite")


def check_writes_through(out: Any) -> None:
    """Raise for a Dask or xarray view of a store. An assignment would change only the view."""
    if isinstance(out, np.ndarray):
        return
    graph = _find_dask_graph(out)
    if _is_xarray_of_file(out) or (graph is not None and _may_read_a_store(graph)):
        raise MazeError(
            "out is a Dask or xarray view, which would leave its store unchanged; pass the Zarr "
            "array, h5py dataset or netCDF variable itself, or a NumPy array"
        )


def check_no_overlap(out: Any, inputs: Iterable[Any]) -> None:
    """Raise if writing to `out` would change one of the inputs."""
    target = _unwrap_xarray(out)
    for given in inputs:
        if type(given) is tuple:  # the usual endpoint, which shows in the time of a small call
            continue
        if given is out or any(_overlap(target, source) for source in _list_sources(given)):
            raise overlap_error()


def _find_dask_graph(array: Any) -> Any:
    return array.__dask_graph__() if hasattr(array, "__dask_graph__") else None


def _may_read_a_store(graph: Any) -> bool:
    """Return False only for a Dask graph that starts from constants and from arrays in memory."""
    if not hasattr(graph, "layers"):
        return True
    for name, layer in graph.layers.items():
        if graph.dependencies[name] or name.startswith(("empty", "zeros", "ones", "full")):
            continue
        if any(type(_unwrap_task(node)) is not np.ndarray for node in layer.values()):
            return True
    return False


def _unwrap_task(node: Any) -> Any:
    return node.value if type(node).__name__ == "DataNode" else node


def _is_xarray_of_file(array: Any) -> bool:
    """Return whether xarray opened an array from a file, which gives it an `encoding`."""
    return hasattr(type(array), "encoding") and bool(array.encoding)


def _unwrap_xarray(array: Any) -> Any:
    """Return the array inside an xarray object. Its public `data` would read a whole store."""
    while type(array).__module__.startswith("xarray."):
        names = [name for name in ("variable", "_data", "array", "_array") if hasattr(array, name)]
        if not names:
            break
        array = getattr(array, names[0])
    return array


def _list_sources(array: Any) -> Iterator[Any]:
    """Yield the arrays that hold an input's data: itself, and those that it is a view of."""
    yield array
    if type(array) is np.ndarray:
        return
    if hasattr(array, "_dset"):  # what the `astype` and `fields` of an h5py dataset return
        yield array._dset
    graph = _find_dask_graph(array)
    for node in () if graph is None else graph.values():
        source = _unwrap_xarray(_unwrap_task(node))
        if isinstance(source, np.ndarray) or is_lazy(source):
            yield source
    yield _unwrap_xarray(array)


def _overlap(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.shares_memory(first, second) or _overlap_in_file(first, second)
    if not (is_lazy(first) and is_lazy(second)):
        return False
    return first is second or not _list_addresses(first).isdisjoint(_list_addresses(second))


def _overlap_in_file(first: NDArray[Any], second: NDArray[Any]) -> bool:
    """Return whether two arrays are memory maps with a byte of the same file in common."""
    first_map = _find_memmap(first)
    second_map = _find_memmap(second)
    if first_map is None or second_map is None:
        return False
    try:
        is_same_file = os.path.samefile(first_map.filename, second_map.filename)
    except OSError:  # one has been renamed or deleted
        is_same_file = first_map.filename == second_map.filename
    return is_same_file and np.shares_memory(
        _at_file_offsets(first, first_map), _at_file_offsets(second, second_map)
    )


def _find_memmap(array: NDArray[Any]) -> Any:
    """Return the `np.memmap` of a named file that an array is a view of, or None."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    is_mapped = isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap)
    return array if is_mapped and getattr(array, "filename", None) else None


def _at_file_offsets(view: NDArray[Any], mapped: Any) -> NDArray[Any]:
    """Return an array whose addresses are a view's offsets in its file. It must not be read."""
    position = mapped.offset + view.ctypes.data - mapped.ctypes.data
    address = mmap.PAGESIZE + position  # NumPy does not accept a null pointer
    interface = view.__array_interface__ | {"data": (address, True)}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _list_addresses(array: Any) -> set[Any]:
    """Return some values that identify a stored array, whichever handle it was opened by."""
    library = type(array).__module__.partition(".")[0]
    if library == "h5py" and hasattr(array, "file"):
        # Its `id` is the same under every link. Its path is what other libraries know it by.
        return {array.id, _join(array.file.filename, array.name or str(id(array)))}
    if library == "netCDF4":
        group = array.group()
        return {_join(group.filepath(), group.path, array.name)}
    if library == "zarr":
        store = array.store
        root = getattr(store, "root", None) or getattr(store, "path", None)
        is_local = root is not None and os.path.exists(root)
        return {_join(root, array.path) if is_local else (str(store), array.path)}
    if _is_xarray_of_file(array) and "source" in array.encoding:
        return {_join(array.encoding["source"], str(getattr(array, "name", "")))}
    return set()


def _join(file: Any, *names: str) -> str:
    """Return one path for a file or folder, followed by the names of an array inside it."""
    inside = [name.strip("/") for name in names]
    return os.path.normcase(os.path.realpath(os.path.join(file, *inside)))
