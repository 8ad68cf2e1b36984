"""Errors for the shapes and types that arrays have in a training loop."""

import numpy as np
import pytest

import mazevec as mv

WALLS, START, GOAL = mv.generate_stack("random30", 30, 200, ends="random")
CHANNELS = WALLS[:, None]


def test_an_axis_of_channels():
    for call, advice in (
        (lambda: mv.count_steps(CHANNELS, START, GOAL), "walls[:, 0]"),
        (lambda: mv.regions(WALLS[..., None]), "walls[..., 0]"),
        (lambda: mv.check_masks(WALLS, START, GOAL, CHANNELS), "masks[:, 0]"),
    ):
        with pytest.raises(mv.MazeError) as caught:
            call()
        assert str(caught.value).endswith(advice)
        assert "volume" not in str(caught.value)


@pytest.mark.parametrize(
    ("walls", "start", "goal", "sides"),
    [
        (WALLS, START, GOAL, "30, 30"),
        (WALLS[:8], START[:8], GOAL[:8], "30, 30"),
        (WALLS[:8], (0, 0), (29, 29), "30, 30"),
        (*mv.generate_stack("dfs", (9, 15), 50), "rows, cols"),
    ],
)
def test_flattened_grids(walls, start, goal, sides):
    with pytest.raises(mv.MazeError) as caught:
        mv.count_steps(walls.reshape(len(walls), -1), start, goal)
    assert str(caught.value).endswith(f"walls.reshape(-1, {sides})")
    assert "on_wall" not in str(caught.value)


@pytest.mark.parametrize(("shape", "goal"), [((64, 64), (3, 3)), ((50, 100), (40, 90))])
def test_a_real_grid_is_not_taken_for_flattened_grids(shape, goal):
    walls = np.zeros(shape, bool)
    walls[goal] = True
    with pytest.raises(mv.MazeError, match="on_wall"):
        mv.count_steps(walls, (0, 0), goal)


def test_tensors_that_numpy_cannot_read():
    torch = pytest.importorskip("torch")
    plain = torch.zeros(2, 3, 3)
    learning = torch.zeros(2, 3, 3, requires_grad=True)
    for tensor, cure in (
        (plain.bfloat16(), ".float()"),
        (learning, ".detach()"),
        (learning.bfloat16(), ".detach().float()"),
    ):
        for call in (
            mv.regions,
            lambda bad: mv.regions(list(bad)),
            lambda bad: mv.Map(costs=bad),
            lambda bad: mv.check_masks(plain, (0, 0), (1, 1), bad),
            lambda bad: mv.count_steps(plain, bad[:, 0, :2], (1, 1)),
            lambda bad: mv.distance_matrix(plain, bad[..., :2]),
        ):
            with pytest.raises(mv.MazeError) as caught:
                call(tensor)
            assert str(caught.value).endswith(f"with {cure}")
    with pytest.raises(mv.MazeError, match=r"out\.numpy\(\)"):
        mv.path_mask(plain, (0, 0), (1, 1), out=plain.bool())
