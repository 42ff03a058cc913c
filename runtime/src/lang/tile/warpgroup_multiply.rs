//! A warpgroup's multiply, which reads tiles straight from shared memory.

use warpsmith_macros::{device, intrinsic};

use super::accumulator::Accumulator;
use super::element::Operand;
use super::fragment::{self, FragmentA, steps};
use super::swizzled::{ColumnMajor, Layout, RowMajor, TileView};
use crate::code::Header;
use crate::lang::gpu::{kernel_only, warpgroup};

pub(super) const HEADER: &Header = &Header {
    name: "warpgroup_multiply.h",
    text: include_str!("warpgroup_multiply.h"),
    needs: &[warpgroup::HEADER, fragment::HEADER],
};

/// `Wanted` is the layout whose lines run along the axis that is summed over.
const fn check_side<T, Given: Layout, Wanted: Layout>(outers: usize) {
    if Given::IS_ROW_MAJOR != Wanted::IS_ROW_MAJOR {
        assert!(
            size_of::<T>() == 2,
            "a warpgroup multiplies `Tf32` and `i8` only with a row-major left side and a column-major right side"
        );
        assert!(
            outers.is_multiple_of(64),
            "a warpgroup needs a multiple of 64 columns in a row-major right side"
        );
    }
}

pub(super) const fn check_sides<T, A: Layout, B: Layout>(depth: usize, columns: usize) {
    steps::<T>(depth);
    check_side::<T, A, RowMajor>(64);
    check_side::<T, B, ColumnMajor>(columns);
}

#[device]
impl<S, const COLUMNS: usize> Accumulator<S, 64, COLUMNS> {
    /// Adds `a` times `b`, on the tensor cores of sm_90. It has finished with both tiles when it returns, so the
    /// tensor cores pause unless another warpgroup has work for them. [`add_products`](Self::add_products) has no such pauses.
    ///
    /// Halves can have any layouts, but a row-major `b` has a multiple of 64 columns. For other types, `a` is
    /// row-major and `b` column-major.
    ///
    /// # Panics
    ///
    /// If a thread of the warpgroup has returned, or a tile is not in shared memory.
    #[track_caller]
    pub fn add_product<T: Operand<Sum = S>, const DEPTH: usize, A: Layout, B: Layout>(
        &mut self,
        a: TileView<'_, T, 64, DEPTH, A>,
        b: TileView<'_, T, DEPTH, COLUMNS, B>,
    ) {
        const { check_sides::<T, A, B>(DEPTH, COLUMNS) }
        multiply_tiles(&mut self.values, a, b);
    }

    /// The same for a left side in registers.
    #[track_caller]
    pub fn add_fragment_product<T: Operand<Sum = S>, const DEPTH: usize, B: Layout>(
        &mut self,
        a: &FragmentA<T, 64, DEPTH>,
        b: TileView<'_, T, DEPTH, COLUMNS, B>,
    ) {
        const { check_side::<T, B, ColumnMajor>(COLUMNS) }
        multiply_fragment(&mut self.values, a.words, b);
    }
}

#[intrinsic(block, "ws::warpgroup::multiply<$T, $DEPTH>(*$0, $1, $2, $site)", WarpgroupMultiply)]
fn multiply_tiles<T: Operand, S, const DEPTH: usize, const COLUMNS: usize, A: Layout, B: Layout>(
    sums: &mut [S; COLUMNS],
    a: TileView<'_, T, 64, DEPTH, A>,
    b: TileView<'_, T, DEPTH, COLUMNS, B>,
) {
    kernel_only("Accumulator::add_product")
}

#[intrinsic(block, "ws::warpgroup::multiply<$T, $DEPTH>(*$0, $1, $2, $site)", WarpgroupMultiply)]
fn multiply_fragment<T: Operand, S, const DEPTH: usize, const COLUMNS: usize, B: Layout>(
    sums: &mut [S; COLUMNS],
    a: [u32; DEPTH],
    b: TileView<'_, T, DEPTH, COLUMNS, B>,
) {
    kernel_only("Accumulator::add_fragment_product")
}
