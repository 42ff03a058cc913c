//! What a program uses to hold data on a device and to run kernels there.

mod device;
mod graph;
mod inspect;
mod interop;
pub(crate) mod launch;
pub(crate) mod memory;

pub use device::Device;
pub use device::event::Event;
pub(crate) use device::transaction::Transaction;
pub use graph::{Graph, Replay};
pub use inspect::Inspection;
pub use inspect::occupancy::Occupancy;
pub use interop::{Allocator, Borrowed, BorrowedRef};
pub use launch::Launch;
pub use launch::argument_list::ArgumentList;
pub use launch::arguments::{Arguments, HostArguments};
pub use launch::captures::Capture;
pub use launch::closure::DeviceFn;
pub use launch::fused::{Fused, Part};
pub use launch::grid::{Extent, Grid};
pub use launch::shaped::{NdView, NdViewMut};
pub use memory::buffer::Buffer;
pub use memory::pinned::Pinned;
pub(crate) use memory::scratch::{Arena, Suballocation};
pub use memory::slice::Slice;
pub use memory::view::{View, ViewMut, resolve_range};

use std::mem::MaybeUninit;

/// The bytes of `values`, padding included.
pub(crate) fn bytes_of<T>(values: &[T]) -> &[MaybeUninit<u8>] {
    // SAFETY: any memory may be read as `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Room for values, as room for bytes.
pub(crate) fn bytes_of_mut<T>(room: &mut [MaybeUninit<T>]) -> &mut [MaybeUninit<u8>] {
    // SAFETY: a `MaybeUninit` may hold any bytes.
    unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), size_of_val(room)) }
}
