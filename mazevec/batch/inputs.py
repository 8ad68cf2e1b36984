"""Expanding a command's files, patterns and folders into a list of files."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mazevec.errors import MazeError
from mazevec.files import identify
from mazevec.formats.choice import SUFFIXES, YAML_SUFFIXES, find_named_files, suffix_of
from mazevec.results import meta

_NOT_MAZES = ("", "readme", "license", "licence", "copying")  # a file's name, up to the first dot


class Inputs(NamedTuple):
    files: list[str]
    maps: list[str]  # the maps that the scenarios refer to, and the pictures of ROS maps
    skipped: int  # the number of other files that were found


def find_inputs(arguments: Sequence[str], output: str | None) -> Inputs:
    """List the input files in order. Results files, such as `output`, are left out.

    A file that a scenario or a ROS map refers to is not an input by itself.
    """
    files: list[str] = []
    skipped = 0
    for argument in arguments:
        for path, in_folder in _expand(argument):
            is_wanted = not in_folder or _is_maze_file(path)
            if is_wanted and not _is_results(path, output):
                files.append(path)
            elif not _is_output(path, output):
                skipped += 1

    maps = {os.path.realpath(named) for path in files for named in find_named_files(path)}
    if maps:
        files = [path for path in files if os.path.realpath(path) not in maps]
    if not files:
        raise MazeError(f"found no maze files ({skipped} other files were skipped)")
    return Inputs(files, sorted(maps), skipped)


def _expand(argument: str) -> Iterator[tuple[str, bool]]:
    """Yield each file that an argument stands for, and whether it was found by walking a folder."""
    is_pattern = not os.path.lexists(argument) and any(sign in argument for sign in "*?[")
    matches = sorted(glob.glob(argument, recursive=True)) if is_pattern else [argument]
    if not matches:
        raise MazeError(f"no file matches {argument}")
    for match in matches:
        if not os.path.isdir(match):
            yield match, False
        elif not (is_pattern and "**" in argument):  # such a pattern matches the files themselves
            for path in _walk(match):
                yield path, True


def _walk(folder: str) -> Iterator[str]:
    """Yield the files under a folder in sorted order, without entering hidden or linked folders."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from _walk(entry.path)
        else:
            yield entry.path


def _is_maze_file(path: str) -> bool:
    """Judge a file by its suffix. Hidden files, READMEs and licences are never mazes."""
    name = os.path.basename(path).lower()
    if name.partition(".")[0] in _NOT_MAZES or not os.path.isfile(path):
        return False
    suffix = suffix_of(path)
    if suffix in YAML_SUFFIXES:
        return bool(find_named_files(path))  # only a ROS map refers to a picture
    return suffix in SUFFIXES


def _is_output(path: str, output: str | None) -> bool:
    """Return whether a path is this run's output, under any name, or the output's meta file."""
    identity = identify(sys.stdout if output is None else output)
    return identity is not None and identity == identify(path.removesuffix(meta.SUFFIX))


def _is_results(path: str, output: str | None) -> bool:
    """Return whether a file holds the results of some run, or is about to receive this run's."""
    if path.endswith(meta.SUFFIX) or meta.is_results_file(path):
        return True
    # An output that holds anything else stays an input, so that the command refuses to replace it.
    return _is_output(path, output) and (output is None or not os.path.getsize(path))
