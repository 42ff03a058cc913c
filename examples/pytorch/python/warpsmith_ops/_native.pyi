class KernelPanic(RuntimeError): ...

class Exported:
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object: ...

def synchronize() -> None: ...
def empty_cache() -> None: ...
def sort(
    stream: int | None, x: object, values: object, indices: object, axis: int, descending: bool
) -> None: ...
def topk(
    stream: int | None, x: object, values: object, indices: object, axis: int, largest: bool
) -> None: ...
def cross_entropy(
    stream: int | None,
    logits: object,
    targets: object,
    losses: object,
    waits: bool,
) -> None: ...
def new_cross_entropy(logits: object, targets: object) -> Exported: ...
def cross_entropy_backward(
    stream: int | None,
    logits: object,
    targets: object,
    of_losses: object,
    of_logits: object,
) -> None: ...
