"""The name by which pickles of release 0.1.0 make a `Verdict`."""

from mazevec.api.verdict import Verdict

__all__ = ["Verdict"]
