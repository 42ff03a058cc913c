"""Times PyTorch for the benchmark, which sends a request on each line and reads the answer."""

import statistics
import sys

import torch


def fingerprint(values):
    """As in checks.rs: each float's bits times an odd number for its place, summed modulo 2^64."""
    bits = values.contiguous().view(torch.int32).flatten().long() & 0xFFFFFFFF
    weights = 2 * torch.arange(len(bits), device=bits.device) + 1
    return (bits * weights).sum().item() % 2**64


def median_ms(work, runs):
    """The first run is not counted. It also fills the cache of the allocator."""
    times = []
    for _ in range(runs + 1):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median_high(times[1:])


torch.cuda.set_device(int(sys.argv[1]))
print(torch.__version__, flush=True)
for line in sys.stdin:
    operation, *numbers, path = line.rstrip("\n").split(" ", 5)
    rows, columns, argument, runs = map(int, numbers)
    x = torch.from_file(path, size=rows * columns, dtype=torch.float32).cuda().view(rows, columns)
    if operation == "sort":
        work = lambda: torch.sort(x, dim=argument)
    else:
        work = lambda: torch.topk(x.squeeze(0), argument)
    print(median_ms(work, runs), fingerprint(work().values), flush=True)
