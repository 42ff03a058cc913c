//! The two sides of a product in a warp's registers, and the warp's multiply.

use std::marker::PhantomData;

use warpsmith_macros::{DeviceType, device, intrinsic};

use super::SWIZZLE;
use super::accumulator::Accumulator;
use super::element::Operand;
use super::swizzled::{Layout, TileView};
use crate::code::Header;
use crate::lang::gpu::{kernel_only, warp};

pub(super) const HEADER: &Header = &Header {
    name: "fragment.h",
    text: include_str!("fragment.h"),
    needs: &[warp::HEADER, SWIZZLE],
};

/// The bytes of a row of the left side that one instruction multiplies.
pub(super) const STEP_BYTES: usize = 32;

/// The left side of a product, in the registers of a warp if it has 16 rows, and of a warpgroup if it has 64.
/// A row is a multiple of 32 bytes long.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct FragmentA<T, const ROWS: usize, const DEPTH: usize> {
    /// Four for each step, and the compiler drops the rest.
    pub(super) words: [u32; DEPTH],
    element: PhantomData<T>,
}

/// The right side of a product, in the registers of a warp. It has a multiple of 16 columns, each of 32, 64, 96 or 128 bytes.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct FragmentB<T, const DEPTH: usize, const COLUMNS: usize> {
    /// For each step, two for each 8 columns.
    words: [u32; COLUMNS],
    element: PhantomData<T>,
}

pub(super) const fn steps<T>(depth: usize) -> usize {
    let bytes = depth * size_of::<T>();
    assert!(
        bytes > 0 && bytes.is_multiple_of(STEP_BYTES),
        "the axis that a product sums over must take a multiple of 32 bytes"
    );
    bytes / STEP_BYTES
}

#[device]
impl<T: Operand, const ROWS: usize, const DEPTH: usize> FragmentA<T, ROWS, DEPTH> {
    /// It is fastest for halves, or a row-major tile. It needs sm_80 or later.
    ///
    /// # Panics
    ///
    /// If a lane of the warp does not make the call, or the tile is not in shared memory.
    #[must_use]
    #[track_caller]
    pub fn load<L: Layout>(tile: TileView<'_, T, ROWS, DEPTH, L>) -> Self {
        const {
            assert!(
                ROWS == 16 || ROWS == 64,
                "a fragment has 16 rows for a warp, or 64 for a warpgroup"
            )
        }
        let own = tile.part::<16, DEPTH>([warp::id() as usize % (ROWS / 16), 0]);
        Self::of_words(load_a(own, const { steps::<T>(DEPTH) as u32 }))
    }

    pub(super) fn of_words(words: [u32; DEPTH]) -> Self {
        Self { words, element: PhantomData }
    }
}

#[device]
impl<T: Operand, const DEPTH: usize, const COLUMNS: usize> FragmentB<T, DEPTH, COLUMNS> {
    /// As [`FragmentA::load`]. It is fastest for halves, or a column-major tile.
    #[must_use]
    #[track_caller]
    pub fn load<L: Layout>(tile: TileView<'_, T, DEPTH, COLUMNS, L>) -> Self {
        const {
            assert!(steps::<T>(DEPTH) <= 4, "a column of a `FragmentB` takes at most 128 bytes");
            assert!(
                COLUMNS > 0 && COLUMNS.is_multiple_of(16),
                "a `FragmentB` has a multiple of 16 columns"
            );
        }
        Self { words: load_b(tile, const { steps::<T>(DEPTH) as u32 }), element: PhantomData }
    }
}

#[device]
impl<S, const COLUMNS: usize> Accumulator<S, 16, COLUMNS> {
    /// Adds `a` times `b`, on the tensor cores. All lanes of the warp make the call.
    #[track_caller]
    pub fn add_product<T: Operand<Sum = S>, const DEPTH: usize>(
        &mut self,
        a: &FragmentA<T, 16, DEPTH>,
        b: &FragmentB<T, DEPTH, COLUMNS>,
    ) {
        multiply::<T, S, DEPTH, COLUMNS>(&mut self.values, &a.words, &b.words);
    }
}

#[intrinsic(warp, "ws::tile::load_a<$DEPTH>($0, $1, $site)", TensorCores)]
fn load_a<T: Operand, const DEPTH: usize, L: Layout>(
    tile: TileView<'_, T, 16, DEPTH, L>,
    steps: u32,
) -> [u32; DEPTH] {
    kernel_only("FragmentA::load")
}

#[intrinsic(warp, "ws::tile::load_b<$COLUMNS>($0, $1, $site)", TensorCores)]
fn load_b<T: Operand, const DEPTH: usize, const COLUMNS: usize, L: Layout>(
    tile: TileView<'_, T, DEPTH, COLUMNS, L>,
    steps: u32,
) -> [u32; COLUMNS] {
    kernel_only("FragmentB::load")
}

#[intrinsic(warp, "ws::tile::multiply<$T>(*$0, *$1, *$2, $site)", TensorCores)]
#[allow(clippy::extra_unused_type_parameters, reason = "the template uses it")]
fn multiply<T: Operand, S, const DEPTH: usize, const COLUMNS: usize>(
    sums: &mut [S; COLUMNS],
    a: &[u32; DEPTH],
    b: &[u32; COLUMNS],
) {
    kernel_only("Accumulator::add_product")
}
