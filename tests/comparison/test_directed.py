"""Comparisons, batches and pictures on maps with exits, move costs or wrap."""

import json
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec import canvas
from mazevec.comparison.edges import list_edges
from mazevec.comparison.peers import PEERS
from mazevec.comparison.warming import make_practice_maze
from mazevec.model.maze import grid_of
from tests.explicit import Graph, random_map

pytestmark = pytest.mark.usefixtures("either_engine")

QUICK = {"repeats": 1, "memory": False}


def draw_mazes(count, shapes=((3, 3), (7, 9), (3, 4, 5))):
    """Return mazes of every kind, each of which is directed or periodic."""
    rng = np.random.default_rng(5)
    mazes = []
    while len(mazes) < count:
        grid_map = random_map(rng, shapes[len(mazes) % len(shapes)])
        maze = mv.Maze(grid_map, *rng.choice(np.argwhere(~grid_map.walls), 2))
        if not grid_of(maze).rules.regular:
            mazes.append(maze)
    return mazes


def find_least(maze):
    return Graph(maze.map).least(maze.start, maze.goal)


def follow_the_map(maze):
    """A user's search, which knows the map only by its public attributes."""
    graph = Graph(maze.map)
    to_goal = graph.field(maze.goal, toward=True).ravel()
    path = [np.ravel_multi_index(maze.start, maze.shape)]
    if to_goal[path[0]] == np.inf:
        return None
    while to_goal[path[-1]]:
        heads = graph.heads[:, path[-1]]
        path.append(heads[(graph.prices[:, path[-1]] + to_goal[heads]).argmin()])
    return np.transpose(np.unravel_index(path, maze.shape))


def test_every_entrant_is_right_or_skipped():
    mazes = draw_mazes(24)
    peers = [name for name, peer in PEERS.items() if peer.is_installed]
    own = {"own": mv.Search(follow_the_map, bound=1), "blind": mv.Search.astar(lambda *_: 0)}
    rows = mv.compare(mazes, ["all", *peers, own], prepared=True, **QUICK)
    always = {"auto", "dijkstra", "bidirectional", "astar", "csgraph", "networkx", *own}
    never = {"jps", "detour", "flat-queue", "backtrack", "exhaustive", *peers} - always
    leasts = list(map(find_least, mazes))
    for row in rows:
        least = leasts[row.index]
        assert row.least_cost == pytest.approx(-1 if least == np.inf else least)
        if row.strategy in always | never:
            assert row.status == ("ok" if row.strategy in always else "skipped"), row
        assert row.status in ("ok", "longer" if row.strategy == "greedy" else "skipped"), row
        assert row.status != "skipped" or str(grid_of(mazes[row.index]).rules) in row.note


def test_the_edges_and_the_peers_suit_the_map():
    for maze in draw_mazes(40):
        grid = grid_of(maze)
        tails, heads, costs = list_edges(PEERS["csgraph"].convert(grid), grid)
        expected = Graph(maze.map).edges
        assert len(tails) == expected.nnz
        np.testing.assert_allclose(expected.toarray()[tails, heads], costs)
        able = [name for name, peer in PEERS.items() if peer.supports(grid)]
        assert able == ["csgraph", "networkx"]


def test_the_practice_maze_has_the_same_rules():
    for maze in [*draw_mazes(20), mv.Maze(mv.heading_map(np.zeros((3, 3)), turn_cost=2))]:
        practice = make_practice_maze(grid_of(maze))
        assert grid_of(practice).rules == grid_of(maze).rules
        assert practice.map.wrap == maze.map.wrap
        assert (practice.map.exits is None) == (maze.map.exits is None)
        assert mv.solve(practice).steps > 0


@pytest.mark.parametrize(
    ("answer", "status", "steps"),
    [
        ([(0, 0), (0, 5), (2, 5)], "ok", 3),  # one move across the seam, and then a run
        ("LDD", "ok", 3),
        ([(0, 0), (0, 4), (2, 4), (2, 5)], "longer", 7),  # a run stays inside the grid
        ([(0, 0), (1, 0), (1, 5), (2, 5)], "longer", 7),  # an exit closes the seam, so it is a run
        ("DLD", "wrong", 3),
    ],
)
def test_answers_are_judged_at_a_seam(answer, status, steps):
    exits = np.ones((4, 4, 6), bool)
    exits[2, 1, 0] = False
    maze = mv.Maze(mv.Map(exits=exits, wrap=(False, True)), (0, 0), (2, 5))
    (row,) = mv.compare([maze], lambda maze: answer, **QUICK)
    assert (row.status, row.steps) == (status, steps)


def test_wrap_applies_to_mazes_and_keeps_their_directions():
    maze = mv.Maze(mv.Map(move_costs=np.full((4, 3, 5), 2.0)))
    wrapped = mv.Maze(mv.Map(maze.map, wrap=True))
    cases = [(maze, "cols", 6), (maze, True, 4), (wrapped, None, 4), (wrapped, False, 12)]
    for each, wrap, least in cases:
        (row,) = mv.compare([each], "astar", wrap=wrap, **QUICK)
        assert (row.status, row.cost) == ("ok", least)
    with pytest.raises(mv.MazeError, match="walls between cells allow no wrap"):
        mv.compare([mv.parse("+-+-+-+\n|S   G|\n+-+-+-+")], "astar", wrap="cols")


def test_a_stored_comparison_names_its_wrap(cli):
    Path("a.map").write_text("type octile\nheight 3\nwidth 5\nmap\n" + ".....\n" * 3)
    Path("a.scen").write_text("version 1\n0 a.map 5 3 0 0 4 0 4\n")
    command = ["compare", "a.scen", "--movement", "octile", "--strategy", "astar", "--repeats", 1]
    result = cli(*command, "--wrap", "cols", "-o", "wrapped.jsonl")
    assert (result.exit_code, "wrap cols" in " ".join(result.stdout.split())) == (0, True)
    cli(*command, "-o", "flat.jsonl")
    rows = [json.loads(Path(name).read_text()) for name in ("wrapped.jsonl", "flat.jsonl")]
    assert [(row["least_cost"], row["published"]) for row in rows] == [(1, None), (4, 4)]
    merged = cli("report", "wrapped.jsonl", "flat.jsonl")
    assert "wrap: cols in wrapped.jsonl, unset in flat.jsonl" in merged.stderr


@pytest.mark.parametrize("path", [False, True])
def test_solve_many_stacks_only_what_is_alike(path):
    walls = np.zeros((4, 5), bool)
    one_way = np.ones((4, 4, 5), bool)
    one_way[1] = False
    options = [{}, {"wrap": True}, {"wrap": (True, False)}, {"wrap": (False, True)}]
    options += [{"exits": one_way}, {"move_costs": np.full((4, 4, 5), 3)}]
    mazes = [mv.Maze(mv.Map(walls, **each)) for each in options for _ in range(40)]
    found = mv.solve_many(mazes, path=path, workers=1)
    assert [each.cost for each in found] == np.repeat([7, 2, 5, 4, np.inf, 21], 40).tolist()


def test_cells_are_expanded_in_the_order_of_their_distance():
    for maze in draw_mazes(12, [(7, 9)]):
        distances = Graph(maze.map).field(maze.start)
        strategies = ["dijkstra", mv.Search.astar(lambda *_: 0)]
        if grid_of(maze).rules.unit:
            strategies += ["queue", "frontier"]
        for strategy in strategies:
            order = mv.expansion_order(maze, strategy)
            assert (order >= 0)[distances < distances[maze.goal] * (1 - 1e-9)].all()
            by_step = distances[order >= 0][order[order >= 0].argsort()]
            assert (np.diff(by_step) > -1e-9).all()
        assert mv.draw(maze, "bidirectional").size == mv.draw(maze.map).size
        assert maze._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("strategy", [None, "astar", "wavefront", follow_the_map])
def test_no_line_crosses_the_picture_at_a_seam(strategy):
    maze = mv.Maze(mv.Map(np.zeros((3, 9)), wrap=True), (1, 1), (1, 7))
    on_path = (np.asarray(mv.draw(maze, strategy)) == canvas.PATH).any(axis=0)
    by_cell = [columns.any() for columns in np.array_split(on_path, 9)]
    assert by_cell == [True] * 2 + [False] * 5 + [True] * 2


def test_pictures_refuse_what_they_cannot_show():
    torus = mv.Maze(mv.Map(np.zeros((3, 4)), wrap=True))
    assert mv.animate(torus, ["bidirectional", "wavefront", "greedy"]).gif.startswith(b"GIF")
    with pytest.raises(mv.MazeError, match="jps cannot search wrap"):
        mv.animate(torus, "jps")
    robot = mv.heading_map(np.zeros((3, 3)))
    assert robot._repr_png_() is None
    with pytest.raises(mv.MazeError, match="this is a volume"):
        mv.draw(mv.Maze(robot))
