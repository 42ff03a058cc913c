//! Everything that a program with kernels usually needs: `use warpsmith::prelude::*;`.

// The macros look for this name in a crate that has Warpsmith only through another.
#[doc(hidden)]
pub use crate as warpsmith;
#[cfg(feature = "sort")]
#[doc(no_inline)]
pub use crate::{Algorithm, IndexType, Order, OrderOf, Side, SortByOrd, SortKey, Sortable};
#[doc(no_inline)]
pub use crate::{
    AnyBits, Arguments, Buffer, Device, DeviceData, DeviceFn, DeviceType, Dim3, Grid, Launch,
    Limits, NdSlice, NdSliceMut, Slice, atomic, block, cluster, device, device_fn, grid, kernel,
    mem,
    num::{Float, Int, Num},
    ptx,
    random::Philox,
    shared, thread, tile, warp, warpgroup,
};
#[cfg(feature = "array")]
#[doc(no_inline)]
pub use crate::{Array, Dual, DualOperands, Expr, Operands, Real, SortArrayByOrd};
#[cfg(feature = "nccl")]
#[doc(no_inline)]
pub use crate::{Group, NcclId};
