"""The exceptions that mazevec raises on purpose."""


class MazeError(ValueError):
    """Bad input. The message names the cause, and the file and line where there is one."""


class BudgetExceeded(RuntimeError):
    """A search used up its budget before it had an answer."""
