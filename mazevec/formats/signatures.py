"""What pictures and rasters are known by, for `choice` and for their readers."""

# The PNG text chunk that `generate` writes, to say that no part of the picture is a margin. Its
# value is "ends" where both markers are drawn, and "start" where the goal lies under the start.
WHOLE_GRID = "mazevec-grid-1"
PICTURES = {  # by Pillow's names
    "Png": rb"\x89PNG",
    "Gif": rb"GIF8[79]a",
    "Jpeg": rb"\xff\xd8\xff",
    "Bmp": rb"BM(?s:.{12})[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "Ppm": rb"P[1-6]\s++(?:#[^\r\n]*+\s++)*+\d+\s",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
}
ESRI_KEYS = "ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value"
