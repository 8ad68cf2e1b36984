"""Requests for `test_twins.py`, and changes to them that leave their answers the same.

A `Request` is a public function with its arguments. The *cross* is every function of `CALLS` on
every scene of `SCENES`, with every one of `CHANGES` that applies to it. So a new function, scene or
option is one more line.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import mazevec as mv
from benchmarks.workloads import make_stack

Arguments = dict[str, Any]

MAP_OPTIONS = ("costs", "spacing", "ndim", "exits", "wrap")


# The functions.


def solve(walls, start, goal, strategy="auto", path=False, budget=None, movement=None):
    maze = mv.Maze(walls, start, goal, movement=movement)
    return mv.solve(maze, strategy=strategy, path=path, budget=budget)


def as_distances(answer: Any) -> np.ndarray:
    """Return floats, with inf for each way of saying that there is no path."""
    distances = np.asarray(getattr(answer, "cost", answer))
    if distances.dtype.kind == "u":
        return np.where(distances == np.iinfo(distances.dtype).max, np.inf, distances)
    return np.where(distances < 0, np.inf, distances.astype(float))


def count_marked(masks: np.ndarray) -> np.ndarray:
    """Equally short paths may differ, but their lengths do not."""
    return masks.sum((-2, -1))


class Call(NamedTuple):
    function: Callable[..., Any]
    takes: str  # the arguments of the simplest request, besides the map's
    read: Callable[[Any], Any] = as_distances  # what must be the same in two answers
    needs_unit_moves: bool = False


CALLS = {
    "solve": Call(solve, "start goal"),
    "count_steps": Call(mv.count_steps, "start goal", needs_unit_moves=True),
    "least_cost": Call(mv.least_cost, "start goal"),
    "find_paths": Call(mv.find_paths, "start goal"),
    "nearest_paths": Call(mv.find_paths, "start nearest"),
    "path_mask": Call(mv.path_mask, "start goal", count_marked),
    "every_path": Call(functools.partial(mv.path_mask, every=True), "start goal", np.asarray),
    "check_masks": Call(mv.check_masks, "start goal masks", lambda found: found.optimal),
    "best_moves": Call(mv.best_moves, "goal", np.asarray),
    "distance_field": Call(mv.distance_field, "source", needs_unit_moves=True),
    "nearest_field": Call(mv.distance_field, "nearest", needs_unit_moves=True),
    "cost_field": Call(mv.cost_field, "source"),
    "flow_field": Call(mv.flow_field, "goals"),
    "labelled_flow": Call(mv.flow_field, "labels"),
    "distance_matrix": Call(mv.distance_matrix, "sources"),
    "regions": Call(mv.regions, "", np.asarray),
    "diameter": Call(mv.diameter, "", np.asarray),
}


@dataclass(frozen=True)
class Request:
    """A call with its arguments. If some are options of a `Map`, making that is on the clock."""

    call: Call
    arguments: Arguments
    adjust: Callable[[Any], Any] = np.asarray  # into the form of the twin's answer

    def __call__(self) -> Any:
        arguments = dict(self.arguments)
        walls = arguments.pop("walls", None)
        if options := {name: arguments.pop(name) for name in MAP_OPTIONS if name in arguments}:
            walls = mv.Map(walls, movement=arguments.pop("movement", None), **options)
        return self.call.function(walls, **arguments)

    def read(self, answer: Any) -> np.ndarray:
        return self.adjust(self.call.read(answer))

    def but(self, *dropped: str, **given: Any) -> "Request":
        """Return the same request without some arguments, and with others."""
        kept = {name: value for name, value in self.arguments.items() if name not in dropped}
        return replace(self, arguments=kept | given)

    def prepared(self) -> "Request":
        """Return the same request on a `Map` that is made beforehand, off the clock."""
        options = {key: self.arguments.get(key) for key in ("walls", "movement", *MAP_OPTIONS)}
        return self.but(*options, walls=mv.Map(**options))

    def then(self, adjust: Callable[[Any], Any]) -> "Request":
        return replace(self, adjust=adjust)

    def scaled(self, factor: float) -> "Request":
        """Return the same request, given that its costs are a multiple of its twin's."""
        return self.then(lambda costs: costs / factor) if self.call.read is as_distances else self


# The scenes.


def mark(shape: tuple[int, ...], cells: Any) -> np.ndarray:
    """Return a mask of one cell in each grid."""
    mask = np.zeros(shape, bool)
    layers = np.indices(shape[:-2])
    mask[*layers, *np.transpose(cells)] = True
    return mask


@functools.cache
def make_scene(
    side: int,
    layers: int = 0,
    family: str = "random20",
    costs: bool = False,
    sealed: bool = False,
    **rules: Any,
) -> Arguments:
    """Return a value for every argument. A single grid's endpoints are in far corners."""
    if layers:
        walls, start, goal = make_stack(family, side, layers)
    else:
        maze = mv.generate(family, side)
        walls, start, goal = maze.walls.copy(), maze.start, maze.goal
    if sealed:  # by a column of walls on the left
        walls = np.insert(walls, 0, True, -1)
        start, goal = (np.add(cells, (0, 1)) for cells in (start, goal))
    if costs:
        rules["costs"] = np.random.default_rng(0).integers(1, 10, walls.shape).astype(np.float32)
    both, goal_mask = np.stack([start, goal], -2), mark(walls.shape, goal)
    return rules | {
        "walls": walls,
        "start": start,
        "goal": goal,
        "source": goal,
        "nearest": goal_mask,
        "labels": goal_mask.astype(np.int32),
        "goals": both[..., 1:, :].copy(),
        "sources": both,
        "masks": mv.path_mask(mv.Map(walls, **rules), start, goal),
    }


SCENES = {
    "grid": functools.partial(make_scene, 400, sealed=True),
    "stack": functools.partial(make_scene, 30, 400, sealed=True),
    "octile": functools.partial(make_scene, 200, sealed=True, movement="octile"),
    "costs": functools.partial(make_scene, 200, costs=True, sealed=True),
}


def ask(name: str, scene: Arguments, **options: Any) -> Request:
    """Return a function's simplest request on a scene, on one thread."""
    call = CALLS[name]
    names = ["walls", "movement", *MAP_OPTIONS, *call.takes.split()]
    threads = {"workers": 1} if accepts(call, "workers") else {}
    return Request(call, {key: scene[key] for key in names if key in scene} | threads | options)


def accepts(call: Call, option: str) -> bool:
    return option in inspect.signature(call.function).parameters


# The changes. Each returns a request whose twin is the one given, or None if it does not apply.

Change = Callable[[Request], Request | None]

ORDERS = {
    "fortran": np.asfortranarray,
    "transposed": lambda array: array.swapaxes(-1, -2).copy().swapaxes(-1, -2),
    "first_axis_last": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
    "stepped": lambda array: array.repeat(2, -1)[..., ::2],
    "flipped": lambda array: np.flip(np.flip(array).copy()),
    "cropped": lambda array: np.concatenate([array, array], -1)[..., : array.shape[-1]],
}
STACK_ORDERS = ("transposed", "first_axis_last")  # with two axes, these are Fortran's order
MASK_DTYPES = ("uint8", "int64", "float32", "float64")
DTYPES = {
    "walls": MASK_DTYPES,
    "nearest": MASK_DTYPES,
    "masks": MASK_DTYPES,
    "costs": ("uint8", "int64", "float16", "float64", ">f4"),
    "labels": ("uint8", "int64"),
    "start": ("int32", "uint8"),
    "source": ("int32", "uint8"),
    "sources": ("int32", "uint16"),
}
FIELD_DTYPES = ("int16", "uint16", "int64", "float32", "float64")
STRATEGIES = ("detour", "flat-queue", "bidirectional", "astar", "jps")  # the compiled exact ones


def convert(role: str, into: Callable[[np.ndarray], Any], least_axes: int = 2) -> Change:
    def change(twin: Request) -> Request | None:
        array = twin.arguments.get(role)
        if np.ndim(array) < least_axes or (role == "walls" and not is_plain(twin)):
            return None  # walls are packed in the same way whatever the rules
        return twin.but(**{role: into(array)})

    return change


def option(only: Callable[[Request], bool] | None = None, **options: Any) -> Change:
    def change(twin: Request) -> Request | None:
        is_accepted = all(accepts(twin.call, name) for name in options)
        return twin.but(**options) if is_accepted and (not only or only(twin)) else None

    return change


def is_plain(request: Request) -> bool:
    return not {"costs", "movement"} & request.arguments.keys()


def has_whole_costs(request: Request) -> bool:
    return "movement" not in request.arguments


def has_no_costs(request: Request) -> bool:
    return "costs" not in request.arguments


def into_out(order: Callable[[np.ndarray], np.ndarray]) -> Change:
    return lambda twin: twin.but(out=order(twin())) if accepts(twin.call, "out") else None


def with_spacing(size: float) -> Change:
    def change(twin: Request) -> Request | None:
        is_refused = size != 1 and twin.call.needs_unit_moves
        return None if is_refused else twin.but(spacing=size).scaled(size)

    return change


def with_one_cost(cost: float) -> Change:
    def change(twin: Request) -> Request | None:
        if not has_no_costs(twin) or (cost != 1 and twin.call.needs_unit_moves):
            return None
        return twin.but(costs=np.full(twin.arguments["walls"].shape, cost, np.float32)).scaled(cost)

    return change


def with_nearest(twin: Request) -> Request | None:
    role = next((name for name in ("goal", "source") if name in twin.arguments), None)
    if not role or not accepts(twin.call, "nearest"):
        return None
    return twin.but(role, nearest=mark(twin.arguments["walls"].shape, twin.arguments[role]))


def with_mask(role: str) -> Change:
    def change(twin: Request) -> Request | None:
        if role not in twin.arguments or twin.call in (CALLS["solve"], CALLS["check_masks"]):
            return None
        return twin.but(**{role: mark(twin.arguments["walls"].shape, twin.arguments[role])})

    return change


def with_all_exits(twin: Request) -> Request | None:
    if not twin.call.takes:  # `regions` and `diameter` refuse a directed map
        return None
    moves = mv.move_offsets(twin.arguments.get("movement", "straight"))
    return twin.but(exits=np.ones((len(moves), *twin.arguments["walls"].shape[-2:]), bool))


def with_wrap(twin: Request) -> Request | None:
    """Wrap the rows of a grid whose first column is all walls, so that no path crosses the seam."""
    return twin.but(wrap=(False, True)) if twin.arguments["walls"][..., 0].all() else None


def with_targets(twin: Request) -> Request | None:
    return twin.but(targets=twin.arguments["sources"]) if "sources" in twin.arguments else None


def as_volume(twin: Request) -> Request | None:
    """Make a plain grid a volume with one floor."""
    if not is_plain(twin) or twin.arguments["walls"].ndim > 2:
        return None
    if twin.call is CALLS["best_moves"]:  # a volume has other moves
        return None
    lifted = {}
    for name in ("walls", *twin.call.takes.split()):
        value = twin.arguments[name]
        is_grid = np.shape(value) == twin.arguments["walls"].shape
        lifted[name] = value[None] if is_grid else np.insert(value, 0, 0, -1)
    return twin.but(ndim=3, **lifted)


CHANGES: dict[str, Change] = {
    **{
        f"{role}_{name}": convert(role, order, 3 if name in STACK_ORDERS else 2)
        for role in DTYPES
        for name, order in ORDERS.items()
    },
    **{
        f"{role}_{dtype}": convert(role, functools.partial(np.asarray, dtype=dtype))
        for role, dtypes in DTYPES.items()
        for dtype in dtypes
    },
    **{f"dtype_{name}": option(has_whole_costs, dtype=name) for name in FIELD_DTYPES},
    **{f"strategy_{name}": option(is_plain, strategy=name) for name in STRATEGIES},
    "out": into_out(np.copy),
    "out_fortran": into_out(ORDERS["fortran"]),
    "out_cropped": into_out(ORDERS["cropped"]),
    "unreachable": option(unreachable=-2),
    "limit": option(limit=1e6),
    "toward": option(has_no_costs, toward=True),
    "on_wall": option(on_wall="unreachable"),
    "workers": option(workers=None),
    "path": option(path=True),
    "budget": option(budget=10**9),
    "pay_mean": option(is_plain, movement=mv.Movement(pay="mean")),
    "corners_cut": option(is_plain, movement=mv.Movement(corners="cut")),
    "map": lambda twin: twin.but(ndim=2) if has_no_costs(twin) else None,
    "spacing_1": with_spacing(1),
    "spacing_0.25": with_spacing(0.25),
    "cost_1": with_one_cost(1),
    "cost_3": with_one_cost(3),
    "nearest": with_nearest,
    **{f"{role}_mask": with_mask(role) for role in ("start", "goal", "source")},
    "exits": with_all_exits,
    "wrap": with_wrap,
    "targets": with_targets,
    "volume": as_volume,
}


def list_cross() -> Iterator[tuple[str, str, str]]:
    """Yield the function, the scene and the change of each case that applies."""
    for scene_name, make in SCENES.items():
        scene = make()
        for name, call in CALLS.items():
            twin = ask(name, scene)
            if call.needs_unit_moves and not is_plain(twin):
                continue
            if name == "solve" and scene["walls"].ndim > 2:
                continue
            if name == "diameter" and scene["walls"].ndim == 2:  # it takes many whole fields
                continue
            for change_name, change in CHANGES.items():
                if change(twin):
                    yield name, scene_name, change_name
