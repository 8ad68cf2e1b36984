"""How the core copes with a Ctrl-C, other threads, a fork, and a lack of memory."""

import mmap
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import CancelledError

import numpy as np
import pytest

import mazevec as mv
from mazevec import native, threads
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.map import grid_of_map, map_on
from mazevec.planning.engines import find_engine
from tests.engines import ROOT, needs_core

pytestmark = [needs_core, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


def run(code, *arguments):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", code, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=200)
    return result.returncode, result.stdout, result.stderr


@pytest.fixture
def ctrl_c():
    """Press it once the process has worked for a given number of seconds."""
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    yield lambda seconds: signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


def loop(side):
    """Return a closed corridor, two cells wide, whose diameter takes a search from most of them."""
    walls = np.pad(mv.generate("snake", (side - 2, side)).walls, ((0, 2), (0, 0)))
    walls[-2, 1:-1] = walls[:-3, [0, -1]] = True
    return walls.repeat(2, 0).repeat(2, 1)


def make_hills():
    """Return a map whose field lasts through many of the core's checks for interrupts."""
    costs = np.random.default_rng(0).uniform(1, 9, (150, 150, 150))
    return mv.Map(costs=costs, movement="octile", ndim=3)


def test_ctrl_c_ends_one_search_before_its_answer_and_leaves_the_map_usable(ctrl_c):
    grid_map, start, goal = make_hills(), (0, 0, 0), (149, 149, 149)
    field = np.full(grid_map.shape, -7.0)
    ctrl_c(0.02)
    with pytest.raises(KeyboardInterrupt):
        mv.cost_field(grid_map, start, out=field)
    whole = mv.cost_field(grid_map, start)
    assert field[goal] != whole[goal]
    assert mv.least_cost(grid_map, start, goal) == pytest.approx(whole[goal])


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_work_that_would_take_hours_on_every_thread(ctrl_c, workers):
    grid_map, before = mv.Map([loop(1023)] * 2), threading.active_count()
    ctrl_c(0.3)
    with pytest.raises(KeyboardInterrupt):
        mv.diameter(grid_map, workers=workers)
    assert threading.active_count() == before


def test_a_flow_can_be_interrupted_while_its_costs_are_written():
    side = 6000
    grid = grid_of_map(mv.Map(np.zeros((side, side), bool)))
    goal = np.full(grid.cells, -1, np.int32)
    goal[0] = 0
    cost = np.frombuffer(mmap.mmap(-1, 8 * grid.cells))  # small pages, which are slow to touch
    move = np.empty(grid.cells, np.int8)

    class OnceWritingBegins:
        def is_set(self):
            return cost[1] == 1

    with threads.ThreadPool(1, OnceWritingBegins()) as pool:
        flow = pool.submit(find_engine().flow, Items(grid, 1), goal, cost, move, np.inf, False)
        assert isinstance(flow.exception(), CancelledError)
    assert cost[-1] == 0


def test_compare_does_not_blame_a_strategy_for_ctrl_c(ctrl_c):
    mazes = [mv.generate("random35", 1500)] * 1000
    ctrl_c(0.5)
    with pytest.raises(KeyboardInterrupt):
        mv.compare(mazes, ["astar", "bidirectional"])


def test_other_threads_run_during_a_search():
    search, seen = threading.Thread(target=mv.cost_field, args=(make_hills(), (0, 0, 0))), set()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so that only a thread that lets go can be overtaken
    try:
        search.start()
        while search.is_alive():
            seen.add(search.ident in sys._current_frames() and find_caller(search.ident))
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert "fill" in seen


def find_caller(thread):
    return sys._current_frames()[thread].f_code.co_name


FORK_AMONG_SEARCHES = """
import os, signal, threading, numpy as np, mazevec as mv
maze = mv.generate("random35", 700)
maze = mv.Maze(maze.map, maze.start, maze.goal)
wanted = mv.solve(maze, path=True)
def search():
    while True:
        mv.solve(maze, path=True), mv.distance_field(maze.walls, maze.start)
for _ in range(2):
    threading.Thread(target=search, daemon=True).start()
for _ in range(10):
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(mv.solve(maze, path=True) != wanted)
    print(os.waitpid(child, 0)[1], end="")
"""


def test_a_fork_and_an_exit_among_searching_threads():
    assert run(FORK_AMONG_SEARCHES) == (0, "0" * 10, "")


SHORT_OF_MEMORY = """
import resource, numpy as np, mazevec as mv
maze = mv.Maze(mv.Map(np.zeros((6000, 6000), bool)), (0, 0), (5, 5))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
limits = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (used + (20 << 20), limits[1]))
try:
    mv.solve(maze, strategy="astar")
except MemoryError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_AS, limits)
print(mv.solve(maze, strategy="astar").steps)
"""


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan reserves too much")
def test_a_failed_allocation_is_a_memory_error():
    assert run(SHORT_OF_MEMORY) == (0, "Unable to allocate the workspace for a search\n10\n", "")


NO_MEMORY_LEFT = """
import contextlib, ctypes, os, resource, threading, numpy as np, mazevec as mv
from mazevec import native
grid = native.core.Grid(native.core.pack(np.zeros((500, 500), bool)), (500, 500))
malloc = ctypes.CDLL(None).malloc
malloc.restype = ctypes.c_void_p

def search():
    locks = [None] * 100
    mv.solve(mv.Maze([[0, 0]]))
    native.core.free_spares()
    resource.setrlimit(resource.RLIMIT_AS, (1, resource.getrlimit(resource.RLIMIT_AS)[1]))
    for size in (1 << 20, 1 << 12, *range(1024, 0, -8)):
        while malloc(size):
            pass
    with contextlib.suppress(RuntimeError, MemoryError):  # take what ctypes itself has freed
        for k in range(100):
            locks[k] = threading.Lock()
    try:
        native.core.search_one(grid, 0, 9, "astar", False, 99, False)
    except MemoryError:
        os._exit(7)

threading.Thread(target=search).start()
"""


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan reserves too much")
def test_a_threads_first_exception_may_be_a_lack_of_memory():
    assert run(NO_MEMORY_LEFT) == (7, "", "")


def test_a_stack_of_more_cells_than_32_bits_count():
    layers, side = 4100, 1024
    bits = np.zeros(layers * side * side // 64 + 2, np.uint64)  # untouched pages cost nothing
    bits[(layers - 1) * side * side // 64] = 0b10  # a wall at (0, 1) of the last grid
    steps = mv.count_steps(map_on(Grid(bits, (side, side), layers)), (0, 0), (0, 2))
    assert steps.tolist() == [2] * (layers - 1) + [4]


def test_a_damaged_map_is_refused():
    with pytest.raises(mv.MazeError, match="damaged"):
        mv.count_steps(map_on(Grid(np.zeros(2, np.uint64), (99, 99))), (0, 0), (98, 98))


def test_a_workspace_is_freed_with_its_map():
    walls = mv.generate("dfs", 301).walls
    tracemalloc.start()
    for strategy in ("auto", "astar", "jps", "bidirectional") * 5:
        mv.solve(mv.Maze(mv.Map(walls), (1, 1), (299, 299)), strategy=strategy, path=True)
    native.core.free_spares()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < walls.size < peak
