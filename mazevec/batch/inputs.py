"""Turning a command's files, patterns and folders into a list of files."""

import glob
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mazevec.errors import MazeError
from mazevec.formats.choice import SUFFIXES, YAML_SUFFIXES, find_named_files, suffix_of
from mazevec.results import meta

# Which files count as inputs. A run keeps its edition, and so resumes with the files that it saw.
# The first knew neither these suffixes, nor a ROS map whose `negate` is yes, no, on or off.
EDITION = 2
_SINCE_SECOND = (".asc", ".tif", ".tiff")


class Inputs(NamedTuple):
    files: list[str]
    maps: list[str]  # those that the scenarios name, and the pictures of ROS maps
    passed_over: int


def find_inputs(arguments: Sequence[str], output: str | None, edition: int = EDITION) -> Inputs:
    """List the files in order. Results files are left out, the `output` above all.

    A file that a scenario or a ROS map names is no item itself.
    """
    files: list[str] = []
    passed_over = 0
    for argument in arguments:
        named = os.path.lexists(argument)
        matches = [argument] if named else sorted(glob.glob(argument, recursive=True))
        if not matches and any(mark in argument for mark in "*?["):
            raise MazeError(f"no file matches {argument}")
        for match in matches or [argument]:
            walked = os.path.isdir(match)
            if walked and not named and "**" in argument:
                continue  # such a pattern lists the folder's files itself
            for path in _walk(match) if walked else [match]:
                if (not walked or _is_known(path, edition)) and not _is_results(path, output):
                    files.append(path)
                elif not _is_own(path, output):
                    passed_over += 1

    maps = {os.path.realpath(m) for path in files for m in find_named_files(path, edition > 1)}
    if maps:
        files = [path for path in files if os.path.realpath(path) not in maps]
    if not files:
        raise MazeError(f"found no maze files ({passed_over} other files were passed over)")
    return Inputs(files, sorted(maps), passed_over)


def _walk(folder: str) -> Iterator[str]:
    """Yield the files under a folder in sorted order. Hidden and linked folders stay shut."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from _walk(entry.path)
        else:
            yield entry.path


def _is_known(path: str, edition: int) -> bool:
    """Hidden files and a data set's own notes are no mazes, whatever their extension."""
    name = os.path.basename(path).lower()
    is_note = name.partition(".")[0] in ("", "readme", "license", "licence", "copying")
    if is_note or not os.path.isfile(path):
        return False
    if (suffix := suffix_of(path)) in YAML_SUFFIXES:
        return bool(find_named_files(path, edition > 1))
    return suffix in SUFFIXES and (edition > 1 or suffix not in _SINCE_SECOND)


def _is_own(path: str, output: str | None) -> bool:
    """Say whether a path is this run's output, under any name, or its description."""
    try:
        own = os.stat(sys.stdout.fileno() if output is None else output)
        same = os.path.samestat(os.stat(path.removesuffix(meta.SUFFIX)), own)
        return same and stat.S_ISREG(own.st_mode)
    except (OSError, ValueError):
        return False


def _is_results(path: str, output: str | None) -> bool:
    if path.endswith(meta.SUFFIX) or meta.is_described(path):
        return True
    if _is_own(path, output):
        if output and os.path.getsize(path) and not os.path.exists(output + meta.SUFFIX):
            raise MazeError(f"{path} is both an input and the output; choose another output")
        return True
    return False
