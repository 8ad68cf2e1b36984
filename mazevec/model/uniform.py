"""Converting between the costs of a *uniform* grid and the distances on its `Grid.base`.

The cost of a path is its distance on the base times `Grid.factor`, rounded once. Every call
computes it in that way, so they all agree to the last bit.
"""

import math


def unscale_bound(bound: float, factor: float) -> float:
    """Return the greatest distance whose cost, as it is rounded, is within a bound.

    >>> 43 * 0.1 <= 4.3, 4.3 / 0.1 >= 43, unscale_bound(4.3, 0.1) >= 43
    (True, False, True)
    """
    if factor == 1:
        return bound
    distance = bound / factor
    if not 1e-3 < distance < 1e100:  # no path is anywhere near so short or so long
        return distance
    while distance * factor > bound:
        distance = math.nextafter(distance, 0)
    while (farther := math.nextafter(distance, math.inf)) * factor <= bound:
        distance = farther
    return distance
