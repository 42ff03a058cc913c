"""The operations on NumPy's and CuPy's arrays, in any layout. Each call waits for its result."""

import sys
from types import ModuleType
from typing import Any

from . import _native
from ._shapes import with_k

Array = Any

_ON_A_GPU = (2, 13)  # DLPack's numbers for device and managed memory
_DEFAULT_STREAM = 1


def sort(x: Array, axis: int = -1, descending: bool = False) -> tuple[Array, Array]:
    """The values and the indices of a stable sort. NaNs are the greatest."""
    values, indices = _results(x, x.shape)
    _native.sort(None, _capsule(x), _capsule(values), _capsule(indices), axis, descending)
    return values, indices


def topk(x: Array, k: int, axis: int = -1, largest: bool = True) -> tuple[Array, Array]:
    """The `k` largest or smallest values in order, and their indices."""
    values, indices = _results(x, with_k(x.shape, axis, k))
    _native.topk(None, _capsule(x), _capsule(values), _capsule(indices), axis, largest)
    return values, indices


def cross_entropy(logits: Array, targets: Array) -> Array:
    """The loss of each row of logits, given its class as an `int64`."""
    losses = _native.new_cross_entropy(_capsule(logits), _capsule(targets))
    return _library(logits).from_dlpack(losses)


def _results(x: Array, shape: list[int]) -> tuple[Array, Array]:
    empty_like = _library(x).empty_like
    return empty_like(x, order="C", shape=shape), empty_like(x, "int64", order="C", shape=shape)


def _library(x: Array) -> ModuleType:
    return sys.modules["cupy" if x.__dlpack_device__()[0] in _ON_A_GPU else "numpy"]


def _capsule(x: Array) -> object:
    """Its owner makes the default stream wait for its own."""
    stream = _DEFAULT_STREAM if x.__dlpack_device__()[0] in _ON_A_GPU else None
    return x.__dlpack__(stream=stream, max_version=(1, 0))
