"""Finding the files that GIS programs save beside a raster, to say more about it."""

import os

# `{name}` is the raster's file name, and `{stem}` is that name without its extension.
AUXILIARY = "{name}.aux.xml"  # what GDAL knows of a raster, but cannot store in its format
TIFF_SIDECARS = (AUXILIARY, "{name}.msk", "{stem}.tfw", "{name}w", "{stem}.wld")
PROJECTION = "{stem}.prj"  # the coordinate system of a raster that names none itself


def find_sidecar(path: str, pattern: str) -> str | None:
    """Return the path of one of a raster's sidecars, or None if it has none of that kind."""
    if not path:
        return None
    name = path.removesuffix(".gz")
    for spelling in (pattern, pattern.upper()):
        stem = os.path.splitext(name)[0]
        sidecar = spelling.format(name=name, NAME=name, stem=stem, STEM=stem)
        if os.path.isfile(sidecar):
            return sidecar
    return None
