"""The name by which pickles of release 0.1.0 make a `Solution`."""

from mazevec.model.solution import Solution

__all__ = ["Solution"]
