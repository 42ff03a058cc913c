"""For each line that names a back end of PyTorch's attention, prints the milliseconds of a call."""

import sys

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

calls, *shape = map(int, sys.argv[1:])
q, k, v = (torch.randn(shape, device="cuda", dtype=torch.bfloat16) for _ in range(3))
for line in sys.stdin:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    with sdpa_kernel(getattr(SDPBackend, line.strip())):
        scaled_dot_product_attention(q, k, v, is_causal=True)
        start.record()
        for _ in range(calls):
            scaled_dot_product_attention(q, k, v, is_causal=True)
        end.record()
    end.synchronize()
    print(start.elapsed_time(end) / calls, flush=True)
