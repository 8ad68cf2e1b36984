"""Small calls that between them run every compiled kernel for stacks and labels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mazevec.api.fields import distance_field
from mazevec.api.matrices import distance_matrix
from mazevec.api.paths import best_moves, find_paths, path_mask
from mazevec.api.regions import diameter


def list_exercises() -> list[tuple[str, Callable[[], object]]]:
    """Return each call with a label."""
    stack, wide = np.zeros((8, 3, 3), np.bool_), np.zeros((3, 70), np.bool_)
    large, both = np.zeros((200, 200), np.bool_), np.eye(3, dtype=np.bool_)
    return [
        ("paths on stacks", partial(find_paths, stack, (0, 0), (1, 1))),
        ("masks of paths", partial(path_mask, stack, (0, 0), (1, 1))),
        ("small fields and best moves", partial(best_moves, stack, (0, 0))),
        ("fields on stacks", partial(distance_field, stack, nearest=both)),
        ("large fields", partial(distance_field, large, (0, 0), movement="king")),
        ("fields by a queue", partial(distance_field, wide, (0, 0))),
        ("small diameters", partial(diameter, stack)),
        ("regions and diameters", partial(diameter, np.zeros((3, 100), np.bool_))),
        ("distance matrices", partial(distance_matrix, wide, [(0, 0)])),
    ]
