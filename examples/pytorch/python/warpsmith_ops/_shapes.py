"""The shapes of results."""

from collections.abc import Sequence


def with_k(shape: Sequence[int], axis: int, k: int) -> list[int]:
    """The shape of the top `k` along an axis. A scalar is its own top one."""
    selected = list(shape) or [1]
    if not -len(selected) <= axis < len(selected):
        raise ValueError(f"axis {axis} is out of range for shape {list(shape)}")
    if not 0 <= k <= selected[axis]:
        raise ValueError(f"cannot take the top {k} of {selected[axis]} elements")
    selected[axis] = k
    return selected if shape or k == 0 else []
