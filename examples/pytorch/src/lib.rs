//! The native half of the package. Each function takes DLPack capsules, and the caller's stream if it has one.

mod allocator;
mod call;
mod cross_entropy;
mod exported;
mod sorts;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::{KernelPanic, empty_cache, synchronize};
    #[pymodule_export]
    use crate::cross_entropy::{cross_entropy, cross_entropy_backward, new_cross_entropy};
    #[pymodule_export]
    use crate::exported::Exported;
    #[pymodule_export]
    use crate::sorts::{sort, topk};
}
