"""Detecting a file's format from its content, and calling the reader for that format.

The readers of pictures and of ROS maps are imported late, because they load Pillow and PyYAML.
"""

import contextlib
import io
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

from mazevec.formats import movingai, plain_rows
from mazevec.formats.arrays import holds_stack, read_array
from mazevec.formats.ascii_grids import has_raster_header, read_ascii_grid
from mazevec.formats.errors import READ_ERRORS, ParseError, unsupported_file_error
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.series import Series, Source
from mazevec.formats.sidecars import AUXILIARY, PROJECTION, TIFF_SIDECARS, find_sidecar
from mazevec.formats.signatures import PICTURES
from mazevec.formats.stream import (
    HEAD_SIZE,
    LARGE_SIZE,
    Text,
    check_not_binary,
    open_bytes,
    peek,
    read_bounded,
)
from mazevec.formats.text import read_text
from mazevec.formats.xyz import check_not_xyz, has_xyz_labels, read_xyz
from mazevec.loading import loading

TEXT_SUFFIXES = (".txt", ".maze", ".in", ".csv", ".tsv", ".json", ".map", ".3dmap")
RASTER_SUFFIXES = (".asc", ".xyz")
TIFF_SUFFIXES = (".tif", ".tiff")
SCENARIO_SUFFIXES = (".scen", ".3dscen")
YAML_SUFFIXES = (".yaml", ".yml")
PICTURE_SUFFIXES = (".png", ".bmp", ".gif", ".jpg", ".jpeg", ".pgm", ".pbm", *TIFF_SUFFIXES)
SUFFIXES = (*TEXT_SUFFIXES, *RASTER_SUFFIXES, *SCENARIO_SUFFIXES, *PICTURE_SUFFIXES, ".npy", ".npz")

# In `_BINARY` and `_MOVING_AI`, the name of the group that matches is the format.
_BINARY = re.compile(
    rb"(?P<npy>\x93NUMPY)|(?P<npz>PK\x03\x04)|(?P<picture>%b)" % b"|".join(PICTURES.values())
)
_MOVING_AI = re.compile(
    r"\s*+(?:(?P<map>type[ \t]+\w+\s+(height|width)\s"
    r"|(rev_)?voxel([ \t]+\d+){3}\s*(\Z|\n\d+ +\d+ +\d+\b))"
    r"|(?P<scen>version[ \t]+\d+(\.\d+)?\s*(\Z|\n\s*(\d+\s+\S*[^\s\d]|.*\.3dmap))))"
)
_NIFTI = re.compile(rb"(?s).{344}n[+i]1\0|.{4}n[+i]2\0")
_SURFER = re.compile(rb"(\xef\xbb\xbf)?DSAA\s+\d+\s+\d+\s|DS[BR]B.{0,4}\0", re.DOTALL)
_ROS = r"(?ms)(?=.*^ *image *:).*^ *(free|occupied)_thresh *:"
_MAZE_BOUNDARY = r"\n[\d ,;x]{0,16}\n"  # a blank line or a header

_YAML_SIZE = 16 * HEAD_SIZE  # the characters of a YAML file that are read
_SMALL_GZIP = 1000  # bytes; a gzipped file up to this size is taken to hold few mazes


def suffix_of(path: str) -> str:
    """Return a file's extension in lower case, ignoring a final `.gz`."""
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def read_series(data: str | bytes, source: Source, *, is_text: bool = False) -> Iterator[Series]:
    """Yield the mazes of a file. Errors are yielded in place of mazes, and never raised.

    `data` is the file's bytes, or its path, or with `is_text` its text.
    """
    try:
        if isinstance(data, str) and is_text:
            yield from _read_string(data, source)
        else:
            source.path = data if isinstance(data, str) else ""
            with open_bytes(data) as stream:
                yield from _read_stream(stream, source)
    except READ_ERRORS as error:
        # Any option may have been meant for this file, so none is reported as unused.
        source.applied.update(ReadKeywords.__annotations__)
        yield source.failure(error)
    source.applied |= {"format", "movement", "spacing", "wrap"}
    if source.options.find_movement(2).diagonal:
        source.applied.add("corners")
    if source.options.as_costs and "as_costs" in source.applied:
        source.applied.add("pay")


def _detect_binary_format(stream: IO[bytes]) -> str | None:
    head = peek(stream, 64)
    if re.match(rb"P[1-6]\s", head):  # a PGM may have long comments before its size
        head = peek(stream, LARGE_SIZE)
    found = _BINARY.match(head)
    return found.lastgroup if found else None


def _detect_text_format(text: Text) -> str | None:
    head = text.head()
    if found := _MOVING_AI.match(head, 0, 4096):
        return found.lastgroup
    if has_raster_header(head):
        return "raster"
    if has_xyz_labels(head):
        return "xyz"
    if "_thresh" in head and re.match(_ROS, head):
        return "ros"
    return None


def _read_stream(stream: IO[bytes], source: Source) -> Iterable[Series]:
    format = source.options.format or _detect_binary_format(stream)
    if format in ("npy", "npz"):
        return [read_array(stream, source, format)]
    if format == "picture":
        return _read_picture(read_bounded(stream), source)
    _check_not_unsupported(peek(stream, 348), source.name or "FILE")
    if drawing := plain_rows.read_plain_rows(stream, source, _read_text_stream):
        return [drawing]
    return _read_text_stream(stream, source)


def _read_string(data: str, source: Source) -> Iterable[Series]:
    if len(data) >= plain_rows.MIN_BYTES and data.isascii():
        with io.BytesIO(data.encode()) as stream:
            if drawing := plain_rows.read_plain_rows(stream, source, _read_text_stream):
                return [drawing]
    return _read_text(Text(data), source)


def _read_text_stream(stream: IO[bytes], source: Source) -> Iterable[Series]:
    text = Text(stream)
    check_not_binary(text.head())
    return _read_text(text, source)


def _read_picture(data: bytes, source: Source) -> Iterable[Series]:
    if re.match(PICTURES["Tiff"], data):
        with loading:
            from mazevec.formats.tiff import read_tiff

        return read_tiff(data, source)
    with loading:
        from mazevec.formats.pictures.pages import read_pictures

    return read_pictures(data, source)


def _check_not_unsupported(head: bytes, name: str) -> None:
    """Refuse by name the formats of grids that another library must read."""
    if _NIFTI.match(head):
        loader = f"nibabel.load({name!r}).get_fdata()"
        raise unsupported_file_error("this is a NIfTI scan, which mazevec does not read", loader)
    if _SURFER.match(head):
        loader = f"rasterio.open({name!r}).read(1, masked=True)"
        raise unsupported_file_error("this is a Surfer grid, which mazevec does not read", loader)


def _read_text(text: Text, source: Source) -> Iterable[Series]:
    format = source.options.format or _detect_text_format(text)
    if format in _BINARY.groupindex:
        raise ParseError(f"the {format} format is binary, but this is text")
    if format == "map":
        return [movingai.read_map(text.read_rest(), source)]
    if format == "scen":
        return [movingai.read_scenario(text.read_rest(), source)]
    if format == "raster":
        return [read_ascii_grid(text, source)]
    if format == "xyz" or (not format and suffix_of(source.name) == ".xyz"):
        return [read_xyz(text.read_rest(), source)]
    if format == "ros" or (not format and suffix_of(source.name) in YAML_SUFFIXES):
        with loading:
            from mazevec.formats.ros import read_ros

        return [read_ros(text.read(_YAML_SIZE), source)]
    if not format:
        check_not_xyz(text.head())
    return read_text(text, source)


def may_hold_many(path: str, options: Options) -> bool:
    """Guess whether a file has enough mazes to be worth splitting among workers.

    That is true of a scenario, of a stack, and of a long text with several mazes.
    """
    if options.format == "scen" or suffix_of(path) in SCENARIO_SUFFIXES:
        return True
    with contextlib.suppress(*READ_ERRORS, ValueError):  # the reader will report these
        size = os.path.getsize(path)
        is_array = (options.format or suffix_of(path)[1:]) in ("npy", "npz")
        is_small = size <= (_SMALL_GZIP if path[-3:].lower() == ".gz" else HEAD_SIZE)
        if not os.path.isfile(path) or (is_small and not is_array):
            return False
        with open_bytes(path) as stream:
            format = _detect_binary_format(stream)
            if format in ("npy", "npz"):
                return holds_stack(stream, format, options.ndim or 2)
            if format is None:
                head = Text(io.BytesIO(stream.read(HEAD_SIZE))).head()
                return size > LARGE_SIZE or len(re.findall(_MAZE_BOUNDARY, head)) > 2
    return False


def find_named_files(path: str, *, under_any_name: bool = False) -> set[str]:
    """Return the other files that are read with this one.

    Those are a scenario's maps, a ROS map's picture, or a raster's sidecars. The first two are
    looked for only if the file's suffix suggests them, unless `under_any_name` is true.
    """
    suffix = suffix_of(path)
    may_name_files = suffix in SCENARIO_SUFFIXES + YAML_SUFFIXES
    found = set()
    if not may_name_files:
        patterns = [AUXILIARY, PROJECTION]
        if suffix in TIFF_SUFFIXES or suffix not in SUFFIXES:
            patterns += TIFF_SIDECARS
        found = {sidecar for pattern in patterns if (sidecar := find_sidecar(path, pattern))}
    if (may_name_files or under_any_name) and os.path.isfile(path):
        found |= find_files_named_in(path, is_scenario=suffix in SCENARIO_SUFFIXES)
    return found


def find_files_named_in(data: str | bytes, is_scenario: bool = False) -> set[str]:
    """Return the files that a scenario or a ROS map names, given its path or its bytes."""
    folder = os.path.dirname(data) if isinstance(data, str) else ""
    with contextlib.suppress(*READ_ERRORS), open_bytes(data) as stream:
        text = Text(stream)
        format = _detect_text_format(text)
        if format == "ros":
            with loading:
                from mazevec.formats.ros import parse_settings

            return {parse_settings(text.read(_YAML_SIZE), folder).image}
        if format == "scen" or is_scenario:
            return movingai.find_map_files(text.read_rest(), folder)
    return set()
