"""Times the operators beside PyTorch's, on a GPU."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

from warpsmith_ops import pytorch as ops

Call = Callable[[], object]


def on_gpu(call: Call) -> float:
    """Milliseconds from the start of a call to the end of its work."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def on_host(call: Call) -> float:
    """Microseconds for each of a few calls, which the stream's queue has room for."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(50):
        call()
    return (time.perf_counter() - start) / 50 * 1e6


def medians(measure: Callable[[Call], float], *calls: Call) -> list[float]:
    """The calls take turns, and the first rounds are left out."""
    rounds = [[measure(call) for call in calls] for _ in range(44)]
    return [statistics.median(times[3:]) for times in zip(*rounds, strict=True)]


def pairs(x: torch.Tensor, k: int) -> dict[str, tuple[Call, Call]]:
    return {
        "sort": (partial(ops.sort, x), partial(torch.sort, x, stable=True)),
        f"topk({k})": (partial(ops.topk, x, k), partial(torch.topk, x, k)),
    }


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print("call\tshape\tours, ms\tPyTorch's\tratio")
    for shape in (1 << 26,), (64, 128_256):
        for name, calls in pairs(torch.randn(shape, device="cuda"), 50).items():
            ours, theirs = medians(on_gpu, *calls)
            print(f"{name}\t{shape}\t{ours:.3f}\t{theirs:.3f}\t{theirs / ours:.2f}")

    # With no rows nothing is launched, so what is left is all that Python adds.
    print("call\tshape\tours, µs of the host\tPyTorch's")
    loss = partial(torch.nn.functional.cross_entropy, reduction="none")
    for shape in (0, 100), (8, 100):
        x = torch.randn(shape, device="cuda")
        targets = x.new_zeros(len(x), dtype=torch.int64)
        cases = pairs(x, 50)
        for wait in True, False:
            ours_of_targets = partial(ops.cross_entropy, x, targets, wait)
            cases[f"cross_entropy({wait=})"] = ours_of_targets, partial(loss, x, targets)
        for name, calls in cases.items():
            ours, theirs = medians(on_host, *calls)
            print(f"{name}\t{shape}\t{ours:.1f}\t{theirs:.1f}")


if __name__ == "__main__":
    main()
