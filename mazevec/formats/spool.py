"""Writing an `.npz` file whose arrays come a few rows at a time."""

import contextlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray


class Spool(contextlib.ExitStack):
    """Arrays that grow together. A zip file takes one member at a time, so they wait in files.

    Those have no names, and so nothing is left of them, however the process ends.
    """

    def __init__(self, output: str) -> None:
        super().__init__()
        is_device = os.path.exists(output) and not os.path.isfile(output)
        self._folder = None if is_device else os.path.dirname(os.path.realpath(output))
        self._arrays: dict[str, tuple[IO[bytes], dict[str, Any]]] = {}

    def extend(self, name: str, rows: NDArray[Any]) -> None:
        """Add rows to an array."""
        if name not in self._arrays:
            header = np.lib.format.header_data_from_array_1_0(np.empty_like(rows[:0], order="C"))
            file = self.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
            self._arrays[name] = file, header
        spooled, header = self._arrays[name]
        spooled.write(np.ascontiguousarray(rows).data)
        header["shape"] = (header["shape"][0] + len(rows), *rows.shape[1:])

    def save(self, out: IO[bytes], announce: Callable[[str], None], **small: NDArray[Any]) -> None:
        """Write the archive, with some small arrays last. Announce the others in their turns."""
        with zipfile.ZipFile(out, "w") as archive:
            for name, (file, header) in self._arrays.items():
                announce(name)
                with file, archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    file.seek(0)
                    shutil.copyfileobj(file, member, 1 << 20)
            for name, array in small.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, array)
