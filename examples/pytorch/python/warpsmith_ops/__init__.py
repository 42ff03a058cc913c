"""Warpsmith's sort and top-k, and a fused cross-entropy.

`warpsmith_ops.pytorch` has them as PyTorch's operators, and `warpsmith_ops.arrays` for NumPy and
CuPy.
"""

from ._native import KernelPanic, empty_cache, synchronize

__all__ = ["KernelPanic", "empty_cache", "synchronize"]
