"""Equal requests should cost the same, so each is timed against its simplest *twin*.

`TARGETS` has the pairs that the manual lists, and `twins.py` has the cross of every function with
every option, dtype and memory order. A few cases run with, for example, `-k "target and spacing"`
or `-k "cross and cost_field and stack"`. `python -m benchmarks.twins_report RESULTS.json` lists the
ratios, the worst first.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

from benchmarks.twins import CALLS, CHANGES, SCENES, Request, ask, list_cross, make_scene, mark

Pair = tuple[Request, Request]

large = partial(make_scene, 900)
large_octile = partial(make_scene, 900, movement="octile")


def changed(name: str, scene: Callable, change: str, **options) -> Pair:
    twin = ask(name, scene(), **options)
    return CHANGES[change](twin), twin


def prepared(make: Callable[..., Pair], *arguments, **options) -> Pair:
    request, twin = make(*arguments, **options)
    return request.prepared(), twin.prepared()


def small_spacing(name: str, scene: Callable, **options) -> Pair:
    twin = ask(name, scene(), **options)
    return twin.but(spacing=0.05).scaled(0.05), twin


def without_costs(name: str, scene: Callable, **options) -> Pair:
    """The twin's costs differ from cell to cell, but by too little to change an answer."""
    request = ask(name, scene(), **options)
    noise = np.random.default_rng(0).random(request.arguments["walls"].shape)
    return request, request.but(costs=1 + 1e-12 * noise)


def costs_and_steps() -> Pair:
    return ask("cost_field", large()), ask("distance_field", large())


def path_and_field(path: str, field: str, scene: dict) -> Pair:
    whole_field = ask(field, scene, source=scene["start"])
    return ask(path, scene), whole_field.then(lambda found: found[scene["goal"]])


def tiny_costs() -> Pair:
    rng, scene = np.random.default_rng(0), make_scene(900, family="empty")
    costs = rng.uniform(1, 2, scene["walls"].shape)
    costs.flat[rng.choice(costs.size, 20)] = 1e-14
    return path_and_field("least_cost", "cost_field", scene | {"costs": costs})


def with_margin(side: int) -> Request:
    """Return a path across varied costs, with an expensive margin that makes up the side."""
    inner = np.random.default_rng(0).lognormal(0, 3, (600, 600))
    costs = np.pad(inner, (500, side - 1100), constant_values=1e6)
    nearest = mark(costs.shape, (1099, 1099))
    arguments = {"costs": costs, "start": (500, 500), "nearest": nearest, "workers": 1}
    return Request(CALLS["nearest_paths"], arguments)


def on_strip(length: int) -> Request:
    """Return a field of four rows, whose first hundredth is cheap. All strips begin alike."""
    costs = np.full((4, length), 1e6)
    costs[:, : length // 100] = np.random.default_rng(0).lognormal(0, 3, (length // 100, 4)).T
    request = Request(CALLS["cost_field"], {"costs": costs, "source": (0, 0), "workers": 1})
    return request.then(lambda found: found[:, :100])


class Target(NamedTuple):
    request: str
    twin: str
    make: Callable[[], Pair]
    limit: float  # the request should take at most this many times as long


TARGETS = {
    **{
        f"field_{dtype}": Target(
            f"a field into `{dtype}`",
            "into `int32`",
            partial(changed, "distance_field", large, f"dtype_{dtype}"),
            1.5,
        )
        for dtype in ("uint16", "int16", "float32")
    },
    "field_unreachable": Target(
        "a field with `unreachable=`",
        "without",
        partial(changed, "distance_field", large, "unreachable"),
        1.5,
    ),
    "spacing": Target(
        "a path on a `Map` with a spacing of 0.05",
        "no spacing",
        partial(prepared, small_spacing, "find_paths", large),
        1.2,
    ),
    "spacing_octile": Target(
        "the same with octile moves",
        "no spacing",
        partial(prepared, small_spacing, "find_paths", large_octile),
        1.2,
    ),
    "spacing_jps": Target(
        "the same by `jps`",
        "no spacing",
        partial(prepared, small_spacing, "solve", large_octile, strategy="jps", path=True),
        1.2,
    ),
    "one_cost": Target(
        "a path on a `Map` where every open cell costs 3",
        "no costs",
        partial(prepared, changed, "find_paths", large, "cost_3"),
        1.2,
    ),
    "unequal_spacing": Target(
        "a path with unequal spacing and no costs",
        "with costs",
        partial(without_costs, "find_paths", large_octile, spacing=(2, 3)),
        1.1,
    ),
    "octile_field": Target(
        "an octile field with no costs",
        "with costs",
        partial(without_costs, "cost_field", large_octile),
        1.1,
    ),
    "unit_cost_field": Target(
        "`cost_field` where every move costs 1", "`distance_field`", costs_and_steps, 2.5
    ),
    "far_marks": Target(
        "`find_paths(nearest=)`, with the marks far off",
        "`distance_field`",
        lambda: path_and_field("nearest_paths", "distance_field", large()),
        1.5,
    ),
    "tiny_costs": Target(
        "`least_cost` with a few costs of 10⁻¹⁴", "a whole `cost_field`", tiny_costs, 1.5
    ),
    "transposed": Target(
        "`count_steps` on a transposed array",
        "in row order",
        partial(changed, "count_steps", large, "walls_fortran"),
        4,
    ),
    "growth_margin": Target(
        "`find_paths(nearest=)` within an expensive margin, 1650×1650",
        "1649×1649",
        lambda: (with_margin(1650), with_margin(1649)),
        1.5,
    ),
    "growth_strip": Target(
        "`cost_field` on a strip of 4×1,000,000 whose cheap part is 1%",
        "a tenth as long",
        lambda: (on_strip(1_000_000), on_strip(100_000)),
        14,
    ),
}


def race_pair(race, request: Request, twin: Request, table: str, row: str, seconds: float) -> None:
    found = race({"request": request, "twin": twin}, table, row, seconds=seconds, only_here=True)
    ours, expected = request.read(found["request"]), twin.read(found["twin"])
    np.testing.assert_allclose(np.squeeze(ours), np.squeeze(expected), 1e-9)


@pytest.mark.parametrize("name", TARGETS)
def test_target(race, name):
    race_pair(race, *TARGETS[name].make(), "twins", name, 0.2)


@pytest.mark.parametrize(("name", "scene", "change"), list(list_cross()))
def test_cross(race, name, scene, change):
    row = f"{name}-{scene}-{change}"
    race_pair(race, *changed(name, SCENES[scene], change), "cross", row, 0.015)
