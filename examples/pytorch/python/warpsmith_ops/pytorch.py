"""The operations as PyTorch's operators, which are also in `torch.ops.warpsmith_ops`.

They run on the current stream, have gradients, and work under `torch.compile` and in CUDA graphs.
`torch.library.custom_op` would be shorter, but takes the host longer than a launch does.
"""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import _C, Tensor
from torch.overrides import has_torch_function
from torch.utils.dlpack import to_dlpack

from . import _native
from ._shapes import with_k

Pair = tuple[Tensor, Tensor]


def sort(x: Tensor, dim: int = -1, descending: bool = False) -> Pair:
    """As `torch.sort(x, dim, descending, stable=True)`."""
    values, indices = _SORT(x, dim, descending)
    return values, indices


def topk(x: Tensor, k: int, dim: int = -1, largest: bool = True) -> Pair:
    """As `torch.topk`. Of equal values, those with lower indices come first. -0.0 is below 0.0."""
    values, indices = _TOPK(x, k, dim, largest)
    return values, indices


def cross_entropy(logits: Tensor, targets: Tensor, wait: bool = True) -> Tensor:
    """The loss of each row of logits, given its class.

    It waits for the GPU, to raise `KernelPanic` if a target is no class. With `wait=False` on a GPU,
    and in a CUDA graph, a later call or `synchronize` raises that. Until then our results are void.
    """
    losses: Tensor = _CROSS_ENTROPY(logits, targets, wait)
    return losses


def _stream(x: Tensor) -> int | None:
    # What Triton and Inductor call. `torch.cuda.current_stream` takes as long as a launch.
    stream: int | None = _C._cuda_getCurrentRawStream(x.get_device()) if x.is_cuda else None
    return stream


def _with_scratch(run: Callable[..., None], x: Tensor, results: Pair, *options: int) -> Pair:
    values, indices = results
    try:
        run(_stream(x), to_dlpack(x), to_dlpack(values), to_dlpack(indices), *options)
    except MemoryError:
        # Small scratch is from Warpsmith's pool, and PyTorch may be keeping the rest of the card.
        torch.cuda.empty_cache()
        run(_stream(x), to_dlpack(x), to_dlpack(values), to_dlpack(indices), *options)
    return results


def _new_sorted(x: Tensor, dim: int, descending: bool) -> Pair:
    values = torch.empty_like(x, memory_format=torch.contiguous_format)
    return values, torch.empty_like(values, dtype=torch.int64)


def _sort(x: Tensor, dim: int, descending: bool) -> Pair:
    return _with_scratch(_native.sort, x, _new_sorted(x, dim, descending), dim, descending)


def _new_top(x: Tensor, k: int, dim: int, largest: bool) -> Pair:
    values = x.new_empty(with_k(x.shape, dim, k))
    return values, torch.empty_like(values, dtype=torch.int64)


def _topk(x: Tensor, k: int, dim: int, largest: bool) -> Pair:
    return _with_scratch(_native.topk, x, _new_top(x, k, dim, largest), dim, largest)


def _save_indices(ctx: Any, inputs: tuple[Any, ...], output: Pair) -> None:
    ctx.save_for_backward(output[1])
    ctx.shape, ctx.dim, ctx.options = inputs[0].shape, inputs[-2], len(inputs) - 1


def _unsort(ctx: Any, of_values: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    of_x = of_values.new_zeros(ctx.shape).scatter(ctx.dim, ctx.saved_tensors[0], of_values)
    return of_x, *[None] * ctx.options


def _new_losses(logits: Tensor, targets: Tensor, wait: bool) -> Tensor:
    return torch.empty_like(targets, dtype=logits.dtype, memory_format=torch.contiguous_format)


def _cross_entropy(logits: Tensor, targets: Tensor, wait: bool) -> Tensor:
    losses = _new_losses(logits, targets, wait)
    capsules = to_dlpack(logits), to_dlpack(targets), to_dlpack(losses)
    _native.cross_entropy(_stream(logits), *capsules, wait)
    return losses


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2])


def _of_logits(ctx: Any, of_losses: Tensor) -> tuple[Tensor | None, ...]:
    return _BACKWARD(*ctx.saved_tensors, of_losses), None, None


def _new_gradient(logits: Tensor, *_: Tensor) -> Tensor:
    return torch.empty_like(logits, memory_format=torch.contiguous_format)


def _backward(logits: Tensor, targets: Tensor, of_losses: Tensor) -> Tensor:
    of_logits = _new_gradient(logits)
    tensors = logits, targets, of_losses, of_logits
    _native.cross_entropy_backward(_stream(logits), *map(to_dlpack, tensors))
    return of_logits


def _no_second_derivative(*_: Any) -> NoReturn:
    raise NotImplementedError("cross_entropy has no second derivative")


# The dispatch keys of dense tensors and of eager mode, none of which does anything to our calls.
_PLAIN_KEYS = 0
for _key in "CPU", "CUDA", "AutogradCPU", "AutocastCPU", "AutocastCUDA", "ADInplaceOrView":
    _PLAIN_KEYS |= _C.DispatchKeySet(getattr(_C.DispatchKey, _key)).raw_repr()
_PLAIN_KEYS |= _C.DispatchKeySet(_C.DispatchKey.BackendSelect).raw_repr()


def _is_plain(x: Tensor, second: Any) -> bool:
    """Whether the dispatcher would only call us back, which takes as long as the rest of a call."""
    if torch.compiler.is_compiling() or x.requires_grad or has_torch_function((x, second)):
        return False
    keys: int = _C._dispatch_keys(x).raw_repr() | _C._dispatch_tls_local_include_set().raw_repr()
    if isinstance(second, Tensor):
        keys |= _C._dispatch_keys(second).raw_repr()
    return not keys & ~_PLAIN_KEYS


_LIBRARY = torch.library.Library("warpsmith_ops", "DEF")


def _define(
    schema: str,
    run: Callable[..., Any],
    new_results: Callable[..., Any],
    backward: Callable[..., Any],
    save: Callable[..., None] | None = None,
) -> Callable[..., Any]:
    name = _LIBRARY.define(schema)
    for device in "CPU", "CUDA":
        _LIBRARY.impl(name, run, device)
    operator: Callable[..., Any] = getattr(torch.ops.warpsmith_ops, name).default
    torch.library.register_fake(operator, new_results, lib=_LIBRARY)
    torch.library.register_autograd(operator, backward, setup_context=save, lib=_LIBRARY)

    def call(x: Tensor, *others: Any) -> Any:
        return (run if _is_plain(x, others[0]) else operator)(x, *others)

    return call


_SORT = _define(
    "sort(Tensor x, int dim, bool descending) -> (Tensor, Tensor)",
    _sort,
    _new_sorted,
    _unsort,
    _save_indices,
)
_TOPK = _define(
    "topk(Tensor x, SymInt k, int dim, bool largest) -> (Tensor, Tensor)",
    _topk,
    _new_top,
    _unsort,
    _save_indices,
)
_CROSS_ENTROPY = _define(
    "cross_entropy(Tensor logits, Tensor targets, bool wait) -> Tensor",
    _cross_entropy,
    _new_losses,
    _of_logits,
    _save_inputs,
)
_BACKWARD = _define(
    "cross_entropy_backward(Tensor logits, Tensor targets, Tensor grad) -> Tensor",
    _backward,
    _new_gradient,
    _no_second_derivative,
)
