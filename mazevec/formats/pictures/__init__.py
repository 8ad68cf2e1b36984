"""Reading pictures: as drawn mazes, as grids of numbers, or as the floors of a volume.

`pixels` decodes a file, and `pages` chooses how to read it.
"""
