//! GPU kernels in stable Rust, which mean what the Rust means.
//!
//! [`macro@kernel`] turns a function into CUDA C at compile time, and calling it gives a [`Launch`]
//! for a [`Device`]: a GPU, or the CPU where there is none. [`macro@device`] marks helpers.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn squares(out: &mut [usize]) {
//!     let i = thread::global_id();
//!     if i < out.len() {
//!         out[i] = i * i;
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let mut out = dev.zeros(4)?;
//! squares(&mut out).launch(&dev, Grid::each())?;
//! assert_eq!(out.to_vec()?, [0, 1, 4, 9]);
//! # warpsmith::Result::<()>::Ok(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Hold data on a device | [`Device`], [`Buffer`] and [`Slice`] |
//! | Use the GPU in a kernel | [`thread`], [`block`], [`warp`], [`shared`], [`atomic`] and [`mem`] |
//! | Use tensor cores | [`tile`], [`warpgroup`] and [`cluster`] |
//! | Sort, scan or filter | The methods of [`Slice`], and [`Order`] |
//! | Sort more than one card holds | [`Device::sort_host`], and `Group` |
//! | Compute with whole arrays | [`Array`] and [`Expr`] |
//! | Overlap or replay work | [`Device::new_stream`], [`Event`] and [`Graph`] |
//! | Run inside another program | [`Device::from_raw_stream`], [`Device::borrow_raw`] and [`Device::from_cudarc`] |
//! | Find out what is wrong | [`Error`], [`Device::cpu_checked`], [`Launch::inspect`] and [`doctor()`] |
//!
//! The manual is in the package's `docs` folder, and starts at `tutorial.md`.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `sort` | Yes | Sorting, selection and searching of slices, with [`Order`] and [`SortKey`] |
//! | `array` | Yes | [`Array`], [`Expr`] and gradients. It needs `sort` |
//! | `ndarray` | No | Copies to and from that crate's arrays. It needs `array` |
//! | `dlpack` | No | Tensors to and from PyTorch, NumPy, CuPy and others, without a copy. It needs `array` |
//! | `candle` | No | Kernels and sorts on that crate's tensors, likewise |
//! | `nccl` | No | `Group`, which sorts and exchanges data among several devices. It needs `sort`, and loads NCCL at run time |
//! | `mpi` | No | Groups of the processes that `mpirun` starts. It needs `nccl`, and MPI and libclang to build |
//! | `glam` | No | That crate's vectors, matrices and quaternions, in buffers and kernels |
//! | `num-complex` | No | That crate's `Complex`, likewise |
//! | `rand` | No | Makes [`random::Philox`] an `Rng` on the host |
//!
//! With `default-features = false` the crate builds much sooner, and still has kernels, devices and
//! all collectives.

#![warn(missing_docs, clippy::missing_errors_doc)]
#![cfg_attr(
    not(feature = "array"),
    allow(
        dead_code,
        unused_imports,
        rustdoc::broken_intra_doc_links,
        reason = "the lower layers keep what only the missing ones use, and the docs describe them all"
    )
)]

// The macros name this crate by its public name, in the library's own kernels too.
extern crate self as warpsmith;

#[cfg(feature = "array")]
mod array;
mod backend;
#[allow(missing_docs, reason = "public only for the macros")]
mod code;
mod collective;
mod doctor;
mod error;
#[cfg(feature = "nccl")]
mod group;
mod host;
#[allow(missing_docs, reason = "public only for the macros")]
mod lang;
mod mixing;
pub mod prelude;
#[cfg(feature = "sort")]
mod sort;
#[allow(missing_docs, reason = "public only for the macros")]
mod sort_path;
#[cfg(any(feature = "candle", feature = "dlpack"))]
mod tensor;

/// The version of cudarc that [`Device::from_cudarc`] takes streams of.
pub use cudarc;
/// The version of dlpark whose DLPack tensors can be imported and exported.
#[cfg(feature = "dlpack")]
pub use dlpark;
/// The version of glam whose vectors, matrices and quaternions kernels can use.
#[cfg(feature = "glam")]
pub use glam;
/// The crate of the `f16` and `bf16` that kernels can use.
pub use half;
/// The version of the crate whose communicators [`Group::from_communicator`] takes.
#[cfg(feature = "mpi")]
pub use mpi;
/// The version of num-complex whose `Complex` kernels can use.
#[cfg(feature = "num-complex")]
pub use num_complex;

#[cfg(feature = "array")]
pub use array::{
    Along, Array, Dual, DualOperands, Expr, Operands, Real, RealMethods, SortArrayByOrd, Storage,
    StorageMut, StridedMut,
};
pub use backend::{Limits, Properties};
pub use code::{AnyBits, DeviceData, DeviceType, LinkError, Location, Zeroable};
pub use collective::device::Mapped;
#[cfg(feature = "sort")]
pub use collective::device::indexed::IndexType;
pub use doctor::{Diagnosis, Piece, doctor};
pub use error::{Error, Panic, Refusal, Result};
#[cfg(feature = "nccl")]
pub use group::{Group, NcclId};
pub use host::{
    Allocator, Arguments, Borrowed, BorrowedRef, Buffer, Device, DeviceFn, Event, Extent, Graph,
    Grid, Inspection, Launch, NdView, NdViewMut, Occupancy, Pinned, Replay, Slice, View, ViewMut,
};
pub use lang::gpu::{Dim3, atomic, cluster, grid, mem, shared, thread, warpgroup};
pub use lang::random;
pub use lang::shapes::{NdSlice, NdSliceMut};
pub use lang::std::num;
#[cfg(feature = "sort")]
pub use sort::api::{
    by_ord::SortByOrd,
    columns::Columns,
    key::SortKey,
    order::{Algorithm, Order, OrderOf},
    search::Side,
    sortable::Sortable,
};
#[cfg(feature = "dlpack")]
pub use tensor::dlpack::Export;
#[cfg(any(feature = "candle", feature = "dlpack"))]
pub use tensor::{Element, Strided, Tensor};
// rustc names it in the error about its recursion limit.
#[doc(hidden)]
pub use warpsmith_macros::expand_macros;
pub use warpsmith_macros::{Arguments, DeviceType, device, device_fn, kernel};

/// The parts of an [`Order`]'s type.
#[cfg(feature = "sort")]
pub mod order {
    pub use crate::sort::api::by_ord::ByOrd;
    pub use crate::sort::api::order::{By, ByKey, Itself, Natural};
}

/// The running thread's block: its place in the grid, and what its threads do together.
pub mod block {
    pub use crate::collective::block::*;
    pub use crate::lang::gpu::block::*;
}

/// Operations among the 32 consecutive threads, or *lanes*, of a warp.
///
/// A lane is *present* unless it has returned, or the block ends before it. Every present lane
/// must reach the same call; if not, the CPU device reports a panic, and a GPU may hang. Votes,
/// matches, reductions, scans and sorts cover the present lanes only. A shuffle from an absent lane
/// gives a valid but unspecified value, which the caller must ignore: [`warp::present`] tells which
/// those are.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn swap_neighbours(x: &mut [u32]) {
///     let i = thread::global_id();
///     x[i] = warp::shuffle_xor(x[i], 1);
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1, 2, 3, 4])?;
/// swap_neighbours(&mut x).launch(&dev, Grid::new(1, 4))?;
/// assert_eq!(x.to_vec()?, [2, 1, 4, 3]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub mod warp {
    pub use crate::collective::warp::*;
    pub use crate::lang::gpu::warp::*;
}

/// Tiles of matrices in shared memory, the copies that move them, and the tensor cores that multiply them.
///
/// The manual's `tensor-cores.md` shows how they fit together.
pub mod tile {
    pub use crate::host::launch::tensor_map::{TensorMapArgs, TensorMapMutArgs};
    pub use crate::lang::tile::accumulator::Accumulator;
    pub use crate::lang::tile::element::{Element, Operand, Tf32};
    pub use crate::lang::tile::fragment::{FragmentA, FragmentB};
    pub use crate::lang::tile::pipeline::{Consumer, Producer, Source, pipeline};
    pub use crate::lang::tile::swizzled::{ColumnMajor, Layout, RowMajor, Tile, TileView};
    pub use crate::lang::tile::tensor_map::{TensorMap, TensorMapMut, wait_for_stores};
}

#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private;
