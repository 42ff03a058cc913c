//! Tensor maps, by which one thread has a whole tile copied.

use std::marker::PhantomData;

use warpsmith_macros::{DeviceType, device, intrinsic};

use super::SWIZZLE;
use super::element::Element;
use super::swizzled::{Layout, PIECE_BYTES, RowMajor, Tile, by_lines};
use crate::code::Header;
use crate::lang::gpu::{MBARRIER, kernel_only};

pub(super) const HEADER: &Header = &Header {
    name: "tensor_map.h",
    text: include_str!("tensor_map.h"),
    needs: &[MBARRIER, SWIZZLE],
};

/// The longest axis. The hardware's coordinates are `i32`s, and a tile may stick out beyond this.
pub const MAX_EXTENT: usize = (1 << 31) - (1 << 20);

/// CUDA's `CUtensorMap`, or the CPU device's own.
#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C, align(64))]
pub struct Descriptor {
    pub words: [u64; 16],
}

/// A kernel's parameter for an array of rank `N`, from 2 to 5, whose last two axes are loaded in tiles. It needs sm_90
/// or later. A [`pipeline`](super::pipeline::pipeline) does the loading.
///
/// The host passes an `&Array` or a view, such as `array.transpose()` for a [`ColumnMajor`](super::swizzled::ColumnMajor) map. The launch
/// is an error unless the layouts agree, and the start and all other strides are multiples of 16 bytes and not negative. A tile has at most 256 lines.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct TensorMap<'a, T, const N: usize, const ROWS: usize, const COLUMNS: usize, L = RowMajor> {
    pub(super) descriptor: &'a Descriptor,
    shape: [usize; N],
    tile: PhantomData<(T, L)>,
}

/// A [`TensorMap`] to store tiles through. The host passes an `&mut Array` or a writable view, whose lines
/// are a multiple of 16 bytes long.
#[derive(Debug, DeviceType)]
pub struct TensorMapMut<
    'a,
    T,
    const N: usize,
    const ROWS: usize,
    const COLUMNS: usize,
    L = RowMajor,
> {
    map: TensorMap<'a, T, N, ROWS, COLUMNS, L>,
}

#[device]
impl<T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>
    TensorMap<'_, T, N, ROWS, COLUMNS, L>
{
    /// The extent of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// An index as the hardware takes it, with the axis of the lines' elements first.
    #[track_caller]
    pub(super) fn coordinates(&self, index: [usize; N]) -> [u32; N] {
        let in_matrix = *index.last_chunk().expect("a map has two axes");
        let ([line, place], piece) = (by_lines::<L>(in_matrix), PIECE_BYTES / size_of::<T>());
        assert!(
            place.is_multiple_of(piece),
            "a bulk copy starts at a multiple of {piece} elements in its line, not at {place}"
        );
        // A descriptor cannot be empty.
        let line = if self.shape.into_iter().min() == Some(0) { MAX_EXTENT } else { line };
        let of_axis = |axis: usize| match axis {
            0 => place,
            1 => line,
            _ => index[N - 1 - axis],
        };
        std::array::from_fn(|axis| of_axis(axis).min(MAX_EXTENT) as u32)
    }
}

#[device]
impl<T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>
    TensorMapMut<'_, T, N, ROWS, COLUMNS, L>
{
    /// The extent of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.map.shape
    }

    /// Starts to store a tile at `index`, but for what is beyond the edges. One thread calls it, after a barrier with
    /// those that wrote the tile. Nobody may write the tile again until that thread has called [`wait_for_stores`].
    ///
    /// # Panics
    ///
    /// If the tile is not in shared memory, or its lines would not start at a multiple of 16 bytes.
    #[track_caller]
    pub fn store(&mut self, tile: &Tile<T, ROWS, COLUMNS, L>, index: [usize; N]) {
        start_store(
            self.map.descriptor,
            self.map.coordinates(index),
            tile,
            const { Tile::<T, ROWS, COLUMNS, L>::LINES as u32 },
        );
    }
}

/// Waits until the stores that this thread has started have read their tiles. The kernel's end waits for the rest.
#[intrinsic(memory, "ws::tensor_map::finish_stores()", TensorMaps)]
pub fn wait_for_stores() {
    kernel_only("tile::wait_for_stores")
}

#[intrinsic(memory, "ws::tensor_map::store<$T>($0, $1, $2, $3, $site)", TensorMaps)]
fn start_store<T: Element, const N: usize, const ROWS: usize, const COLUMNS: usize, L: Layout>(
    map: &Descriptor,
    coordinates: [u32; N],
    tile: &Tile<T, ROWS, COLUMNS, L>,
    lines: u32,
) {
    kernel_only("TensorMapMut::store")
}
