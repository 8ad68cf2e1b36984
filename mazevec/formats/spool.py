"""Writing an `.npz` file whose arrays arrive a few rows at a time."""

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
    """Several arrays that grow at the same time, to be saved in one archive.

    A zip file is written one member after another, so each array waits in a temporary file. Those
    files have no names, so nothing is left behind, however the process ends.
    """

    def __init__(self, output: str) -> None:
        super().__init__()
        is_device = os.path.exists(output) and not os.path.isfile(output)
        self._folder = None if is_device else os.path.dirname(os.path.realpath(output))
        self._arrays: dict[str, tuple[IO[bytes], dict[str, Any]]] = {}  # file and .npy header

    def extend(self, name: str, rows: NDArray[Any]) -> None:
        """Append rows to the array of this name."""
        if name not in self._arrays:
            header = np.lib.format.header_data_from_array_1_0(np.empty_like(rows[:0], order="C"))
            file = self.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
            self._arrays[name] = file, header
        spooled, header = self._arrays[name]
        spooled.write(np.ascontiguousarray(rows).data)
        header["shape"] = (header["shape"][0] + len(rows), *rows.shape[1:])

    def save(self, out: IO[bytes], announce: Callable[[str], None], **small: NDArray[Any]) -> None:
        """Write the spooled arrays and then the `small` ones.

        `announce` is called with the name of each spooled array before it is written.
        """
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
