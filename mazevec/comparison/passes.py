"""Taking one entrant through a block of mazes, in order.

A user's search or a peer might remember a query, so it gets one timed pass, in which it meets each
query for the first time. A built-in strategy remembers none, so its passes are repeated. Every
timed pass starts in the same way (`warming.py`), and its answers are judged only when it is over.
"""

from collections.abc import Iterator

from mazevec import native
from mazevec.comparison.entrants import Entrant
from mazevec.comparison.method import Method
from mazevec.comparison.runner import Runner
from mazevec.comparison.warming import distract_processor, practise
from mazevec.model.maze import Maze


class Passes:
    """An entrant, with a runner for each maze of a block, and perhaps a maze to warm up on."""

    def __init__(
        self, entrant: Entrant, runners: list[Runner], method: Method, practice: Maze | None
    ) -> None:
        self.entrant = entrant
        self.runners = runners
        self._method = method
        self._practice = practice

    @property
    def count(self) -> int:
        """The number of timed passes."""
        return self._method.repeats if self.entrant.strategy else 1

    def rehearse(self) -> None:
        """Give a built-in strategy an untimed pass, if it needs one.

        It does if only lengths are timed, so that its paths are checked too. It also does on a
        prepared map, whose tables are built when a query first needs them.
        """
        method = self._method
        if not self.entrant.strategy or (method.path and not method.prepared):
            return
        for runner in self._active():
            runner.prepare(method.prepared)
            runner.run(path=True)
            runner.check()

    def time(self) -> None:
        """Do one timed pass."""
        method = self._method
        runners = [runner for runner in self._active() if runner.spent < method.time_limit / 2]
        if not runners:
            return
        if native.core:
            native.core.free_spares()  # so that no pass inherits the scratch space of another
        distract_processor()
        if self._practice:
            practise(self.entrant, self._practice, method.path)
        for runner in runners:
            runner.prepare(method.prepared)
        runners = [runner for runner in runners if runner.is_active]
        for runner in runners:
            runner.run(method.path)
        for runner in runners:
            runner.check()
            runner.count_time()

    def finish(self) -> None:
        """Put the times in the rows, and then do the pass that measures memory."""
        for runner in self._active():
            runner.finish()
            if self._method.memory:
                runner.measure_memory(self._method.path, self._method.time_limit)

    def _active(self) -> Iterator[Runner]:
        return (runner for runner in self.runners if runner.is_active)
