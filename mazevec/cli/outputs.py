"""The checks that keep a command from destroying a file. They run before anything is written."""

import os
import sys
from collections.abc import Iterable

from mazevec.errors import MazeError
from mazevec.files import identify
from mazevec.formats.choice import find_files_named_in, find_named_files


def check_not_input(outputs: Iterable[str | None], inputs: Iterable[str | bytes]) -> None:
    """Raise if a command would write over a file that it reads. `--force` does not allow that.

    Files are compared by identity, so links and other spellings of a path count too.

    Args:
        outputs: Every file that the command writes. None stands for one that was not asked for.
        inputs: The files that it was given, with "-" for standard input, or the bytes that it
            read from there. The files that those refer to, such as a ROS map's picture or a
            scenario's maps, are inputs too.
    """
    existing = {_identify(name): name for name in outputs if name}
    existing.pop(None, None)
    if not existing:
        return
    for given in inputs:
        if isinstance(given, str) and (output := existing.get(_identify(given))):
            raise MazeError(f"{output} is both an input and the output; choose another output")
        for named in _find_references(given):
            if output := existing.get(_identify(named)):
                name = given if isinstance(given, str) else "standard input"
                raise MazeError(
                    f"{output} is both an input and the output, since {name} refers to it; "
                    "choose another output"
                )


def _find_references(given: str | bytes) -> set[str]:
    """Return the files that an input refers to. A ROS map is recognised under any name."""
    if isinstance(given, bytes):
        return find_files_named_in(given)
    if not os.path.isfile(given):  # looking into a pipe would consume it
        return set()
    return find_named_files(given, under_any_name=True)


def _identify(name: str) -> tuple[int, int] | None:
    return identify(sys.stdin if name == "-" else name)


def check_may_replace(output: str, force: bool) -> None:
    """Raise if a file exists, unless `--force` is given. A device or a pipe has nothing to lose."""
    if os.path.isfile(output) and not force:
        raise MazeError(f"{output} exists; --force overwrites it")
