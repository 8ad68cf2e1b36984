"""The exceptions that mazevec raises on purpose."""


class MazeError(ValueError):
    """Bad input. The message names the cause, and the file and line where there is one."""


class BudgetExceeded(RuntimeError):
    """A search used up its budget before it had an answer."""


class GpuError(MazeError):
    """The GPU is missing, has failed, or does not support a request that the CPU supports."""


class BadEndpoint(Exception):
    """An engine found an endpoint outside its grid or on a wall.

    It has no message and never reaches a user. The engine's caller catches it, finds out which
    endpoint is invalid, and raises a `MazeError` that names it.
    """
