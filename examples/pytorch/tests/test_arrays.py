"""NumPy's arrays on the CPU device, and CuPy's where there is a GPU."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpsmith_ops
from warpsmith_ops import arrays

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
LAYOUTS = {
    "contiguous": lambda x: x,
    "transposed": lambda x: x.T,
    "backwards": lambda x: x[::-2, 1:],
    "empty": lambda x: x[:, :0],
}


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    return pytest.importorskip(request.param, reason="needs a GPU and CuPy")


def on_host(x):
    return x if isinstance(x, np.ndarray) else x.get()


def draw(dtype, shape=(6, 50)):
    """With many ties, and with the floats whose order is special."""
    special = [-0.0, 0.0, np.nan, -np.nan, np.inf, -np.inf] if dtype in FLOATS else []
    return np.random.default_rng(0).choice([*range(-4, 5), *special], shape).astype(dtype)


def assert_sorts(x, axis):
    values, indices = map(on_host, arrays.sort(x, axis))
    expected = np.argsort(on_host(x), axis, kind="stable")
    np.testing.assert_array_equal(indices, expected, strict=True)
    assert values.tobytes() == np.take_along_axis(on_host(x), expected, axis).tobytes()


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *FLOATS])
def test_each_type_sorts_as_in_numpy(xp, dtype):
    assert_sorts(xp.asarray(draw(dtype, 50)), -1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [0, -1])
def test_any_layout_sorts_along_any_axis(xp, layout, axis):
    assert_sorts(LAYOUTS[layout](xp.asarray(draw("float32"))), axis)


def test_a_read_only_array_that_repeats_its_elements():
    assert_sorts(np.broadcast_to(draw("float32", 50), (6, 50)), 1)


def test_the_top_k_take_ties_in_order(xp):
    x = xp.asarray([[3, 9, 1, 9], [7, 2, 8, 2]], dtype="int32")
    assert [part.tolist() for part in arrays.topk(x, 2)] == [[[9, 9], [8, 7]], [[1, 3], [2, 0]]]
    assert arrays.topk(x.T, 1, axis=0, largest=False)[1].tolist() == [[2, 1]]
    assert [part.tolist() for part in arrays.topk(x[0, 1, ...], 1)] == [9, 0]


def test_the_losses_are_exported_and_outlive_their_inputs(xp):
    logits, targets = np.random.default_rng(0).normal(size=(300, 5)).T, np.array([0, 299, 7, 7, 1])
    losses = arrays.cross_entropy(xp.asarray(logits), xp.asarray(targets))
    gc.collect()
    assert isinstance(losses, xp.ndarray)
    expected = np.log(np.exp(logits).sum(axis=1)) - logits[range(5), targets]
    np.testing.assert_allclose(on_host(losses), expected, rtol=1e-12)


def test_a_panic_names_its_rust_line_and_the_process_goes_on(xp):
    logits = xp.zeros((2, 4), dtype="float32")
    message = r"src/cross_entropy\.rs:\d+.*target of row 1 is -1, and there are 4 classes"
    with pytest.raises(warpsmith_ops.KernelPanic, match=message):
        arrays.cross_entropy(logits, xp.asarray([0, -1]))
    losses = arrays.cross_entropy(logits, xp.asarray([0, 3]))
    np.testing.assert_allclose(on_host(losses), np.log(4), rtol=1e-6)


def test_a_panic_harms_no_other_thread(xp):
    x, logits = xp.asarray(draw("float32")), xp.zeros((8, 4000), dtype="float32")

    def panic_or_sort(turn):
        if turn % 2:
            return assert_sorts(x, -1)
        with pytest.raises(warpsmith_ops.KernelPanic):
            arrays.cross_entropy(logits, xp.arange(8) * 1000)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(panic_or_sort, range(400)))


def test_bad_arguments_are_named_and_are_given_back():
    x, targets = np.zeros((2, 4), "float32"), np.zeros(2, "int64")
    misaligned = np.frombuffer(bytearray(9), "float32", offset=1)
    references = sys.getrefcount(x)
    for message, call in {
        "complex64": lambda: arrays.sort(x.astype("complex64")),
        "axis -3 is out of range": lambda: arrays.sort(x, -3),
        "top 5 of 4": lambda: arrays.topk(x, 5),
        "aligned to 4": lambda: arrays.sort(misaligned),
        "of i64, but found one of i32": lambda: arrays.cross_entropy(x, targets.astype("int32")),
        r"shape \[2\], but found one of shape \[1\]": lambda: arrays.cross_entropy(x, targets[:1]),
        "two axes": lambda: arrays.cross_entropy(x[0], targets),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    arrays.sort(x)
    assert sys.getrefcount(x) == references


def test_cupys_side_streams_are_waited_for():
    cupy = pytest.importorskip("cupy", reason="needs a GPU and CuPy")
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(2):
            x = cupy.arange(1 << 26, dtype="int32")
            for _ in range(51):
                x = -x
            assert (arrays.sort(x)[0] == x[::-1]).all()
    with pytest.raises(ValueError, match="on the CPU, but the device is GPU 0"):
        arrays.cross_entropy(cupy.zeros((1, 1)), np.zeros(1, "int64"))
