"""The exceptions that mazevec raises on purpose."""


class MazeError(ValueError):
    """Bad input. The message names the cause, and the file and line where there is one."""


class BudgetExceeded(RuntimeError):
    """A search used up its budget before it had an answer."""


class BadEndpoint(Exception):
    """An engine met an end outside its grid, or on a wall. The caller has the words for it."""
