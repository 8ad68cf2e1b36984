"""Telling a file's format from its content, and handing it to its reader, which loads late."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

from mazevec.formats.errors import READ_ERRORS, ParseError, unsupported_file_error
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.series import Series, Source
from mazevec.formats.signatures import ESRI_KEYS, PICTURES
from mazevec.formats.stream import GLANCE, PLENTY, Text, open_bytes, peek
from mazevec.formats.text import read_text
from mazevec.loading import loading

TEXT_SUFFIXES = (".txt", ".maze", ".in", ".csv", ".tsv", ".json", ".map", ".3dmap", ".asc")
SCENARIO_SUFFIXES, YAML_SUFFIXES = (".scen", ".3dscen"), (".yaml", ".yml")
PICTURE_SUFFIXES = (".png", ".bmp", ".gif", ".jpg", ".jpeg", ".pgm", ".pbm", ".tif", ".tiff")
SUFFIXES = (*TEXT_SUFFIXES, *SCENARIO_SUFFIXES, *PICTURE_SUFFIXES, ".npy", ".npz")

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_BINARY = re.compile(
    rb"(?P<npy>\x93NUMPY)|(?P<npz>PK\x03\x04)|(?P<picture>%b)" % b"|".join(PICTURES.values())
)
_NIFTI = re.compile(rb"(?s).{344}n[+i]1\0|.{4}n[+i]2\0")
_MOVING_AI = re.compile(
    r"\s*+(?:(?P<map>type[ \t]+\w+\s+(height|width)\s"
    r"|(rev_)?voxel([ \t]+\d+){3}\s*(\Z|\n\d+ +\d+ +\d+\b))"
    r"|(?P<scen>version[ \t]+\d+(\.\d+)?\s*(\Z|\n\s*(\d+\s+\S*[^\s\d]|.*\.3dmap))))"
)
_ESRI_KEY = re.compile(rf'(?m)^[ \t"]*({ESRI_KEYS})\b')
_ROS = r"(?ms)(?=.*^ *image *:).*^ *(free|occupied)_thresh *:"


def suffix_of(path: str) -> str:
    """Return a file's extension in lower case, seen through `.gz`."""
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def read_series(data: str | bytes, source: Source, *, is_text: bool = False) -> Iterator[Series]:
    """Yield the mazes of the file at a path, of a file's bytes, or of text. Nothing is raised."""
    try:
        if isinstance(data, str) and is_text:
            yield from _read_text(Text(data), source)
        else:
            source.folder = os.path.dirname(data) if isinstance(data, str) else ""
            with open_bytes(data) as stream:
                yield from _read(stream, source)
    except READ_ERRORS as error:
        source.applied.update(ReadKeywords.__annotations__)  # there is no telling
        yield source.refuse(error)
    source.applied |= {"format", "movement", "spacing"}
    if source.options.find_movement(2).diagonal:
        source.applied.add("corners")
    if source.options.as_costs and "as_costs" in source.applied:
        source.applied.add("pay")


def _find_binary_format(stream: IO[bytes]) -> str | None:
    head = peek(stream, 64)
    head = peek(stream, PLENTY) if re.match(rb"P[1-6]\s", head) else head  # comments may be long
    return found.lastgroup if (found := _BINARY.match(head)) else None


def _find_text_format(text: Text) -> str | None:
    if found := _MOVING_AI.match(head := text.glance(), 0, 4096):
        return found.lastgroup
    top = head[:4096].lower()
    keys = {*_ESRI_KEY.findall(top)} if "ncols" in top or "nrows" in top else set()
    if len(keys) > 2 and keys & {"ncols", "nrows"}:  # those two alone may be any grid's title
        return "esri"
    return "ros" if "_thresh" in head and re.match(_ROS, head) else None


def _read(stream: IO[bytes], source: Source) -> Iterable[Series]:
    format = source.options.format or _find_binary_format(stream)
    if format in ("npy", "npz"):
        with loading:
            from mazevec.formats.arrays import read_array

        return [read_array(stream, source, format)]
    if format == "picture":
        with loading:
            from mazevec.formats.pictures.pages import read_pictures

        return read_pictures(stream, source)
    if _NIFTI.match(peek(stream, 348)):
        loader = f"nibabel.load({source.name or 'FILE'!r}).get_fdata()"
        raise unsupported_file_error("this is a NIfTI scan, which mazevec does not read", loader)
    if _CONTROL.search((text := Text(stream)).glance(), 0, 4096):
        raise ParseError(
            "this is a binary file of no known kind, or UTF-16 with no byte-order mark; mazevec "
            "reads text (save it as UTF-8, and a spreadsheet as CSV), .npy, .npz, PNG, BMP, GIF, "
            "JPEG, PGM and TIFF"
        )
    return _read_text(text, source)


def _read_text(text: Text, source: Source) -> Iterable[Series]:
    format = source.options.format or _find_text_format(text)
    if format in _BINARY.groupindex:
        raise ParseError(f"the {format} format is binary, but this is text")
    if format in ("map", "scen"):
        with loading:
            from mazevec.formats.movingai import read_map, read_scenario

        return [(read_map if format == "map" else read_scenario)(text.read_rest(), source)]
    if format == "esri":
        with loading:
            from mazevec.formats.esri import read_esri

        return [read_esri(text, source)]
    if format == "ros" or (not format and suffix_of(source.name) in YAML_SUFFIXES):
        with loading:
            from mazevec.formats.ros import read_ros

        return [read_ros(text.read(16 * GLANCE), source)]
    return read_text(text, source)


def may_hold_many(path: str, options: Options) -> bool:
    """Say whether a file is worth sharing out: a scenario, a stack, or a long text of mazes."""
    if options.format == "scen" or suffix_of(path) in SCENARIO_SUFFIXES:
        return True
    with contextlib.suppress(*READ_ERRORS, ValueError):
        size, format = os.path.getsize(path), options.format or suffix_of(path)[1:]
        if os.path.isfile(path) and (
            format in ("npy", "npz") or size > (GLANCE if path[-3:].lower() != ".gz" else 1000)
        ):
            with open_bytes(path) as stream:
                if (found := _find_binary_format(stream)) in ("npy", "npz"):
                    with loading:
                        from mazevec.formats.arrays import holds_stack

                    return holds_stack(stream, found, options.ndim or 2)
                breaks = re.findall(r"\n[\d ,;x]{0,16}\n", "" if found else Text(stream).glance())
                return not found and (size > PLENTY or len(breaks) > 2)
    return False


def find_named_files(path: str, switches: bool = True) -> set[str]:
    """Return the maps that a scenario names, or the picture of a ROS map; see `read_settings`."""
    if suffix_of(path) in SCENARIO_SUFFIXES + YAML_SUFFIXES and os.path.isfile(path):
        with contextlib.suppress(*READ_ERRORS), open_bytes(path) as stream:
            text, folder = Text(stream), os.path.dirname(path)
            if suffix_of(path) in SCENARIO_SUFFIXES:
                with loading:
                    from mazevec.formats.movingai import name_maps

                return name_maps(text.read_rest(), folder)
            if _find_text_format(text) == "ros":
                with loading:
                    from mazevec.formats.ros import read_settings

                return {read_settings(text.read(16 * GLANCE), folder, switches)["image"]}
    return set()
