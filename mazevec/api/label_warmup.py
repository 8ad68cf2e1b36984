"""Small calls that between them run every compiled kernel for stacks and labels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mazevec.api.matrices import distance_matrix
from mazevec.api.paths import find_paths
from mazevec.api.regions import diameter


def list_exercises() -> list[tuple[str, Callable[[], object]]]:
    """Return each call with a label."""
    stack, wide = np.zeros((8, 3, 3), np.bool_), np.zeros((3, 70), np.bool_)
    return [
        ("paths on stacks", partial(find_paths, stack, (0, 0), (1, 1))),
        ("fields on stacks, regions and diameters", partial(diameter, stack)),
        ("distance matrices", partial(distance_matrix, wide, [(0, 0)])),
    ]
