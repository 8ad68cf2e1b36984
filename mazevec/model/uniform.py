"""Converting between the costs of a *uniform* grid and the distances on its `Grid.base`.

Every call converts with the grid's `Factor`, so they all agree to the last bit.
"""

import functools
import math
from typing import Any, NamedTuple

_MAX_DECIMALS = 6


class Factor(NamedTuple):
    """The cost of one unit of distance, as a fraction.

    A float cannot hold 0.1, so 6 * 0.1 is a little over 0.6, and would be beyond a limit of 0.6.
    As 6 * 1 / 10, it is the float that the user gets by writing 0.6.

    >>> find_factor(1, 0.1).scale(6), 6 * 0.1
    (0.6, 0.6000000000000001)
    """

    numerator: float
    denominator: float

    def scale(self, distances: Any) -> Any:
        """Return the cost of a distance, or of an array of them."""
        if self.denominator == 1:
            return distances * self.numerator
        return distances * self.numerator / self.denominator

    def unscale_bound(self, bound: float) -> float:
        """Return the greatest distance whose cost, as it is rounded, is within a bound."""
        if self == ONE:
            return bound
        distance = bound / self.scale(1)
        if not 1e-3 < distance < 1e100:  # no path is anywhere near so short or so long
            return float(distance)
        while self.scale(distance) > bound:
            distance = math.nextafter(distance, 0)
        while self.scale(farther := math.nextafter(distance, math.inf)) <= bound:
            distance = farther
        return float(distance)


ONE = Factor(1.0, 1.0)


@functools.lru_cache(64)
def find_factor(cost: float, size: float) -> Factor:
    """Return the factor for a cell's cost and size, read as short decimals where they are."""
    first, second = _as_decimal(cost), _as_decimal(size)
    return Factor(first.numerator * second.numerator, first.denominator * second.denominator)


def _as_decimal(number: float) -> Factor:
    for decimals in range(_MAX_DECIMALS + 1):
        denominator = 10**decimals
        numerator = round(number * denominator)
        if numerator / denominator == number:
            common = math.gcd(numerator, denominator)
            return Factor(float(numerator // common), float(denominator // common))
    return Factor(number, 1.0)
