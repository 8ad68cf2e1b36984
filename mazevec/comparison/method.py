"""The settings that decide how a comparison measures."""

from dataclasses import dataclass

from mazevec.errors import MazeError

# How the timing is done, as a meta file records it: a name among the options, and a description.
TIMING = "passes"
EARLIER_TIMING = "query by query"  # of a file that records none
DESCRIPTION = (
    "Each search goes through the queries in order, after a warm-up on a map that is not among "
    "them. A user's search or a peer is timed at its first meeting with each query. A built-in "
    "strategy's time is the median over repeated passes. Unrelated work before each pass "
    "overwrites what the processor learnt in the last."
)


@dataclass(frozen=True, slots=True)
class Method:
    """How a comparison measures."""

    path: bool
    repeats: int
    time_limit: float
    prepared: bool
    memory: bool

    def __post_init__(self) -> None:
        if not self.time_limit > 0:
            raise MazeError(f"the time limit must be above 0, not {self.time_limit}")
