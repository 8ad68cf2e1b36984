"""Reading pictures: as drawn mazes, as numbers, or as the floors of a volume."""
