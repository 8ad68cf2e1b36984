"""What only a real GPU can show: the three libraries, their streams, and very large stacks."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from tests.gpu.test_contract import KINDS, assert_same, check, make

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the memory

_CYCLES = 400_000_000  # about 0.2 s: long enough for a search on the wrong stream to run first
_SPIN = 'extern "C" __global__ void spin(long long n) { n += clock64(); while (clock64() < n); }'


def list_calls(starts, goals):
    options = {"on_wall": "unreachable"}
    return [
        lambda walls: mv.count_steps(walls, starts, goals, **options),
        lambda walls: mv.distance_field(walls, starts, dtype="int16", **options),
        lambda walls: mv.path_mask(walls, starts, goals, every=True, **options),
        lambda walls: mv.best_moves(mv.Map(walls, movement="king"), goals, **options),
        lambda walls: mv.Map(walls).walls,
    ]


@pytest.mark.parametrize("default", [True, False])
def test_pytorch_on_its_stream(real, default):
    torch = pytest.importorskip("torch")
    walls, starts, goals = make((40, 50), 64)
    endpoints = [torch.tensor(cells, device="cuda") for cells in (starts, goals)]
    whole = torch.tensor(walls, device="cuda")
    for on_gpu, on_cpu in zip(list_calls(*endpoints), list_calls(starts, goals), strict=True):
        on_gpu(whole)  # compiling would hide a race
        late = torch.zeros_like(whole)
        torch.cuda.synchronize()
        with torch.cuda.stream(None if default else torch.cuda.Stream()):
            torch.cuda._sleep(_CYCLES)
            found = on_gpu(late.copy_(whole))
            assert (type(found), found.device) == (torch.Tensor, whole.device)
            assert_same(found.cpu().numpy(), on_cpu(walls))


def test_pytorch_particulars(real):
    torch = pytest.importorskip("torch")
    walls = torch.zeros((3, 4), device="cuda")
    out = torch.empty((3, 4), dtype=torch.uint8, device="cuda")
    assert mv.distance_field(walls, (0, 0), out=out) is out
    assert out[2].tolist() == [2, 3, 4, 5]
    assert mv.count_steps(walls.T, (0, 0), (3, 2)).item() == 5
    assert mv.count_steps(walls, (0, 0), (2, 3), device="cpu") == 5
    assert mv.count_steps(walls[None][:0], (0, 0), (2, 3)).shape == (0,)
    with pytest.raises(mv.MazeError, match="copy it to the host"):
        mv.regions(walls)
    with pytest.raises(mv.MazeError, match="detach"):
        mv.count_steps(walls.requires_grad_(), (0, 0), (1, 1))


def test_pytorch_views_as_out(real):
    torch = pytest.importorskip("torch")
    both = torch.zeros((4, 3, 5, 2), dtype=torch.int32, device="cuda")
    with pytest.raises(mv.MazeError, match="shares memory"):
        mv.distance_field(both[:-1, ..., 0], (0, 0), out=both[1:, ..., 0])
    assert mv.distance_field(both[..., 0], (0, 0), out=both[..., 1])[3, 2, 4] == 6


def test_pytorch_walls_wait_for_cupy_endpoints(real):
    torch = pytest.importorskip("torch")
    walls, goal = torch.zeros((3, 4), device="cuda"), real.asarray([2, 3])
    mv.count_steps(walls, (0, 0), goal)  # compiling would hide a race
    late, spin = real.zeros_like(goal), real.RawKernel(_SPIN, "spin")
    real.cuda.Device().synchronize()
    with real.cuda.Stream(non_blocking=True):
        spin((1,), (1,), (_CYCLES,))
        late[...] = goal
        assert mv.count_steps(walls, (0, 0), late).item() == 5


def test_cupy_on_its_stream(real):
    walls, starts, goals = make((40, 50), 64)
    whole, spin = real.asarray(walls), real.RawKernel(_SPIN, "spin")
    for call in list_calls(starts, goals):
        call(whole)
        late = real.zeros_like(whole)
        real.cuda.Device().synchronize()
        with real.cuda.Stream(non_blocking=True):
            spin((1,), (1,), (_CYCLES,))
            late[...] = whole
            found = call(late)
            assert type(found) is real.ndarray
            assert_same(found, call(walls))


def test_jax_on_its_stream(real):
    """JAX has no current stream: it always works on one of its own, which is not the default."""
    jax = pytest.importorskip("jax")
    walls, starts, goals = make((40, 50), 64)
    whole, endpoints = jax.numpy.asarray(walls), map(jax.numpy.asarray, (starts, goals))

    @jax.jit
    def delay(walls):
        ones = jax.numpy.ones((4096, 4096))
        return walls & (jax.lax.fori_loop(0, 100, lambda _, x: x @ ones / 4096, ones)[0, 0] > 0)

    for on_gpu, on_cpu in zip(list_calls(*endpoints), list_calls(starts, goals), strict=True):
        on_gpu(delay(whole))
        with real.cuda.Stream(non_blocking=True):
            found = on_gpu(delay(whole))
        assert isinstance(found, jax.Array)
        assert found.devices() == whole.devices()
        np.testing.assert_array_equal(found, on_cpu(walls))
    fields = [mv.distance_field(whole, cells, on_wall="unreachable") for cells in (starts, goals)]
    busy = delay(whole)
    late = mv.distance_field(whole, starts, on_wall="unreachable") + busy * 0
    assert (mv.distance_field(whole, goals, on_wall="unreachable") == fields[1]).all()
    assert (late == fields[0]).all()  # the second call did not reuse that memory too soon
    with pytest.warns(UserWarning, match="copied to the host"):
        assert_same(mv.regions(whole), mv.regions(walls))


def test_jax_narrows_a_field(real):
    walls = pytest.importorskip("jax").numpy.asarray([[False, True]])
    assert mv.distance_field(walls, (0, 0), dtype="uint64").tolist() == [[0, 2**32 - 1]]
    with pytest.raises(mv.MazeError, match="64-bit mode"):
        mv.distance_field(walls, (0, 0), dtype="int64", unreachable=2**40)


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize("side", [96, 128, 257, 1024, 1501])
def test_families_at_full_size(real, side, movement):
    """There are more grids than the GPU runs at once, so a block takes several."""
    mazes = [mv.generate(kind, side) for kind in KINDS]
    walls, starts = np.array([maze.walls for maze in mazes]), np.array([m.start for m in mazes])
    expected = real.asarray(mv.distance_field(walls, starts, movement=movement))
    many, endpoints = real.tile(real.asarray(walls), (70, 1, 1)), np.tile(starts, (70, 1))
    fields = mv.distance_field(many, endpoints, movement=movement)
    assert (fields.reshape(70, *walls.shape) == expected).all()
    goals = np.random.default_rng(0).integers(0, side, (len(many), 2))
    steps = mv.count_steps(many, endpoints, goals, movement=movement, on_wall="unreachable")
    assert (steps == fields[np.arange(len(many)), goals[:, 0], goals[:, 1]]).all()
    check(walls, walls, starts, goals[:8], "cuda", movement=movement)


@pytest.mark.parametrize("side", [31, 1001])
def test_more_cells_than_32_bits_count(real, side):
    if real.cuda.Device().mem_info[1] < 40 << 30:
        pytest.skip("it needs a GPU of 40 GiB")
    walls, starts, goals = make((side, side), 7, 0.15)
    copies = (1 << 32) // walls.size + 2
    many, endpoints = (
        real.tile(real.asarray(walls), (copies, 1, 1)),
        np.tile([starts, goals], (copies, 1)),
    )
    options = {"on_wall": "unreachable"}
    for call, roles in ((mv.count_steps, 2), (mv.distance_field, 1), (mv.path_mask, 2)):
        expected = call(many[:7], *(starts, goals)[:roles], **options)
        found = call(many, *endpoints[:roles], **options)
        assert (found.reshape(copies, *expected.shape) == expected).all()
        del found
        real.get_default_memory_pool().free_all_blocks()


def test_a_stack_larger_than_the_memory_allowed(real):
    walls, starts, _ = make((300, 300), 400)
    pool = real.get_default_memory_pool()
    pool.free_all_blocks()
    pool.set_limit(pool.total_bytes() + (4 << 20))
    try:
        found = mv.distance_field(walls, starts, on_wall="unreachable", device="cuda")
    finally:
        pool.set_limit(0)
    assert_same(found, mv.distance_field(walls, starts, on_wall="unreachable"))


def test_the_examples_in_the_manual(real):
    pytest.importorskip("torch")
    page = (Path(__file__).parents[2] / "docs" / "gpu.md").read_text("utf-8")
    examples = re.findall(r"(?s)```python\n(.*?)```", page)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})
