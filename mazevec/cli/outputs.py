"""The checks that keep a command from destroying a file. They run before anything is written."""

import os
import stat
import sys
from collections.abc import Iterable

from mazevec.errors import MazeError
from mazevec.formats.choice import find_named_files


def check_not_input(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Raise if a command would write over a file that it reads. `--force` does not allow that.

    Files are compared by identity, so links and other spellings of a path count too.

    Args:
        outputs: Every file that the command writes. None stands for one that was not asked for.
        inputs: The files that it was given, with "-" for standard input. The files that those
            refer to, such as a ROS map's picture or a scenario's maps, are inputs too.
    """
    existing = {_identify(name): name for name in outputs if name}
    existing.pop(None, None)
    if not existing:
        return
    for name in inputs:
        if output := existing.get(_identify(name)):
            raise MazeError(f"{output} is both an input and the output; choose another output")
        for named in find_named_files(name):
            if output := existing.get(_identify(named)):
                raise MazeError(
                    f"{output} is both an input and the output, since {name} refers to it; "
                    "choose another output"
                )


def _identify(name: str) -> tuple[int, int] | None:
    """Return the device and the number of a regular file, or None for anything else."""
    try:
        status = os.stat(sys.stdin.fileno() if name == "-" else name)
    except (OSError, ValueError, AttributeError):  # no such file, or no standard input
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_may_replace(output: str, force: bool) -> None:
    """Raise if a file exists, unless `--force` is given. A device or a pipe has nothing to lose."""
    if os.path.isfile(output) and not force:
        raise MazeError(f"{output} exists; --force overwrites it")
