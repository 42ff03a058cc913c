"""The operators against PyTorch's own, on the CPU and on a GPU."""

from pathlib import Path

import pytest

torch = pytest.importorskip("torch", reason="needs PyTorch")

from torch.fx.experimental.proxy_tensor import make_fx

from warpsmith_ops import KernelPanic, empty_cache, synchronize
from warpsmith_ops import pytorch as ops

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
OTHERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
GIB = 1 << 30


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def draw(shape, dtype, device):
    """With many ties, and with the floats whose order is special."""
    x = (torch.randn(shape, device=device) * 30).round()
    if dtype.is_floating_point:
        special = torch.tensor([-0.0, 0.0, torch.nan, torch.inf, -torch.inf], device=device)
        x = torch.where(x.abs() < 10, special[x.abs().long() % 5], x / 7)
    return x.to(dtype) if dtype.is_floating_point else x.long().to(dtype)


def assert_sorts(x, dim, descending):
    values, indices = ops.sort(x, dim, descending)
    expected = torch.sort(x, dim=dim, descending=descending, stable=True)
    assert torch.equal(indices, expected.indices)
    torch.testing.assert_close(values, expected.values, rtol=0, atol=0, equal_nan=True)
    assert torch.equal(values.signbit() & (values == 0), expected.values.signbit() & (values == 0))


def problem(device, rows=6, classes=300, dtype=torch.float64):
    logits = torch.randn(rows, classes, dtype=dtype, device=device, requires_grad=True)
    return logits, torch.randint(classes, (rows,), device=device)


@on_each_device
@pytest.mark.parametrize("dtype", FLOATS + OTHERS, ids=str)
def test_sorts_equal_pytorchs(device, dtype):
    x = draw((7, 9, 60), dtype, device)
    views = [x, x.permute(2, 0, 1), x[1:, ::2, 3::5], x[:1].expand(4, 9, 60), x[:, :0], x[:0]]
    for view in views:
        for dim in range(3):
            assert_sorts(view, dim, descending=dim == 1)
    assert_sorts(x[0, 0, 0], 0, False)
    if device == "cuda":
        long = draw((3, 2_000_000), dtype, device)
        for view in long, long.flatten()[1::2]:
            assert_sorts(view, -1, False)
            assert_sorts(view, -1, True)


@on_each_device
@pytest.mark.parametrize("dtype", FLOATS + OTHERS[1:], ids=str)
def test_the_top_k_equal_pytorchs(device, dtype):
    x = draw((5, 40_000 if device == "cuda" else 60), dtype, device)
    for view, k, dim, largest in (x, 50, -1, True), (x.T[::2], 7, 0, False), (x[:, :0], 0, 1, True):
        values, indices = ops.topk(view, k, dim, largest)
        for expected in view.topk(k, dim, largest).values, view.gather(dim, indices):
            torch.testing.assert_close(values, expected, rtol=0, atol=0, equal_nan=True)


@on_each_device
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_losses_and_their_gradient_equal_pytorchs(device, dtype):
    logits, targets = problem(device, dtype=dtype)
    ours = ops.cross_entropy(logits[:, 1:].T.contiguous().T, targets % 299)
    theirs = torch.nn.functional.cross_entropy(
        logits[:, 1:].double(), targets % 299, reduction="none"
    )
    torch.testing.assert_close(ours, theirs.to(dtype))
    torch.testing.assert_close(
        *(torch.autograd.grad(loss.sum(), logits) for loss in (ours, theirs))
    )


@on_each_device
def test_the_gradient_of_a_row_that_is_all_masked(device):
    logits = torch.full((1, 4), -1e9, device=device, requires_grad=True)
    ops.cross_entropy(logits, torch.tensor([0], device=device)).backward()
    assert logits.grad.tolist() == [pytest.approx([-0.75, 0.25, 0.25, 0.25])]


@on_each_device
def test_gradcheck(device):
    logits, targets = problem(device, rows=3, classes=9)
    assert torch.autograd.gradcheck(lambda x: ops.cross_entropy(x, targets), logits)
    assert torch.autograd.gradcheck(lambda x: ops.sort(x, 0, True)[0], logits)
    assert torch.autograd.gradcheck(lambda x: ops.topk(x, 4)[0], logits)


@on_each_device
def test_opcheck(device):
    (logits, targets), own = problem(device), torch.ops.warpsmith_ops
    torch.library.opcheck(own.sort.default, (logits.detach().T.requires_grad_(), 0, True))
    torch.library.opcheck(own.topk.default, (logits, 5, -1, True))
    torch.library.opcheck(own.cross_entropy.default, (logits, targets, True))
    rows = logits.detach()[:, 0]
    torch.library.opcheck(own.cross_entropy_backward.default, (logits.detach(), targets, rows))


@on_each_device
@pytest.mark.parametrize("compiled", [False, True])
def test_a_small_model_trains(device, compiled):
    points = torch.randn(128, 2, device=device)
    quadrants = (points > 0).long().mul(torch.tensor([1, 2], device=device)).sum(1)
    layers = torch.nn.Linear(2, 32), torch.nn.Tanh(), torch.nn.Linear(32, 4)
    model = torch.nn.Sequential(*layers).to(device)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)

    def hardest_half(points):
        losses = ops.cross_entropy(model(points), quadrants)
        return ops.topk(losses, 64)[0].mean() + 0 * ops.sort(losses)[0][0]

    loss = torch.compile(hardest_half, fullgraph=True) if compiled else hardest_half
    for _ in range(100):
        optimiser.zero_grad()
        loss(points).backward()
        optimiser.step()
    assert (model(points).argmax(1) == quadrants).float().mean() > 0.95


@on_each_device
def test_a_panic_is_an_exception_with_its_rust_line(device):
    logits, targets = problem(device)
    source = (Path(__file__).parents[1] / "src/cross_entropy.rs").read_text()
    line = source[: source.index("assert!")].count("\n") + 1
    with pytest.raises(KernelPanic, match=rf"cross_entropy\.rs:{line}:.* 300 classes"):
        ops.cross_entropy(logits, targets + 300)
    with pytest.raises(KernelPanic):
        ops.cross_entropy(logits, targets + 300, wait=False).cpu()
        ops.sort(targets)
    assert ops.cross_entropy(logits, targets).isfinite().all()


def test_pytorchs_tracers_and_lazy_views_see_the_operators():
    x = torch.tensor([1.0, 3.0, 2.0])
    negated = torch.complex(x, x).conj().imag
    assert ops.sort(negated)[0].tolist() == [-3, -2, -1]
    assert ops.topk(x.to("meta"), 2)[0].shape == (2,)
    assert torch.vmap(ops.sort)(x.expand(2, 3))[1].tolist() == [[0, 2, 1]] * 2
    for traced in make_fx(lambda x: ops.sort(x))(x), torch.jit.trace(ops.sort, x):
        assert traced(-x)[1].tolist() == [1, 2, 0]


@needs_gpu
def test_work_goes_in_order_on_side_streams():
    streams, results = [torch.cuda.Stream(), torch.cuda.Stream()], []
    shuffled = torch.randperm(1 << 24, device="cuda")
    torch.cuda.synchronize()
    for turn in range(6):
        with torch.cuda.stream(streams[turn % 2]):
            torch.cuda._sleep(2_000_000_000)
            values = ops.sort(shuffled + turn)[0]
            assert turn < 2 or not streams[turn % 2].query(), "the host has waited"
            results.append(values.diff().eq(1).all() & (values[0] == turn))
    torch.cuda.synchronize()
    assert all(results)


@needs_gpu
def test_pytorchs_graphs_record_the_operators():
    logits, targets = problem("cuda", rows=8, classes=100_000, dtype=torch.float32)
    logits, graph = logits.detach(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        values, top = ops.sort(logits)[0], ops.topk(logits, 5)[1]
        losses = ops.cross_entropy(logits, targets)
    targets += 100_000
    graph.replay()
    with pytest.raises(KernelPanic, match="100000 classes"):
        synchronize()
    targets -= 100_000
    for _ in range(3):
        logits.normal_()
        graph.replay()
        assert torch.equal(values, logits.sort().values) and torch.equal(
            top, logits.topk(5).indices
        )
        expected = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
        torch.testing.assert_close(losses, expected)


@needs_gpu
def test_compiled_code_replays_them_in_graphs():
    doubled = torch.compile(
        lambda x: ops.sort(x * 2)[0] + 1, mode="reduce-overhead", fullgraph=True
    )
    for _ in range(4):
        x = torch.randn(50_000, device="cuda")
        assert torch.equal(doubled(x), x.sort().values * 2 + 1)


@needs_gpu
def test_ten_thousand_calls_leave_memory_flat():
    logits, targets = problem("cuda", classes=20_000, dtype=torch.float32)

    def in_use_after(rounds):
        for _ in range(rounds):
            picked = ops.topk(ops.sort(logits)[0], 5)[0].sum()
            torch.autograd.grad(ops.cross_entropy(logits, targets).sum() + picked, logits)
        torch.cuda.synchronize()
        resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
        return torch.cuda.mem_get_info()[0], torch.cuda.memory_allocated(), resident_pages

    before, after = in_use_after(100), in_use_after(10_000)
    assert after[0] >= before[0] and after[1] == before[1]
    assert after[2] - before[2] < 256, "the host has grown by a mebibyte"


@needs_gpu
def test_pytorch_can_use_the_whole_card_after_a_large_sort():
    empty_cache()
    torch.cuda.empty_cache()
    free = torch.cuda.mem_get_info()[0]
    for _ in range(3):
        ops.sort(torch.randn(free // 40, device="cuda"))
    torch.empty(free - GIB // 2, dtype=torch.uint8, device="cuda")


@needs_gpu
def test_a_sort_takes_back_what_pytorch_keeps():
    empty_cache()
    torch.cuda.empty_cache()
    x = torch.arange(1 << 28, device="cuda")
    torch.empty(torch.cuda.mem_get_info()[0] - GIB // 2, dtype=torch.uint8, device="cuda")
    assert ops.topk(x, 2000)[1][0] == len(x) - 1
    del x
    torch.cuda.empty_cache()


@needs_gpu
def test_the_compiler_is_the_one_that_pytorch_brought():
    ops.sort(torch.ones(3, device="cuda"))
    maps = Path("/proc/self/maps").read_text().splitlines()
    mapped = [line.split()[-1] for line in maps if "libnvrtc.so" in line]
    assert mapped and all(Path(torch.__file__).parents[3] in Path(path).parents for path in mapped)
