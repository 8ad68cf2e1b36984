"""The patterns that identify pictures. `choice` and the readers share them."""

# The key of a PNG text chunk that `generate` writes, to say that the picture has no margin. Its
# value is "ends" if both markers are drawn, and "start" if the start marker covers the goal.
WHOLE_GRID = "mazevec-grid-1"

# The first bytes of each picture format, under the name of Pillow's plug-in for it.
PICTURES = {
    "Png": rb"\x89PNG",
    "Gif": rb"GIF8[79]a",
    "Jpeg": rb"\xff\xd8\xff",
    "Bmp": rb"BM(?s:.{12})[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "Ppm": rb"P[1-6]\s++(?:#[^\r\n]*+\s++)*+\d+\s",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
}
