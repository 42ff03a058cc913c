//! A warpgroup's multiplies of the tiles of two pipelines, one after another without a pause.

use warpsmith_macros::{device, intrinsic};

use super::accumulator::Accumulator;
use super::element::Operand;
use super::pipeline::{self, Consumer, Ring};
use super::swizzled::{Layout, TileView};
use super::warpgroup_multiply::{self, check_sides};
use crate::code::Header;
use crate::lang::gpu::kernel_only;

const HEADER: &Header = &Header {
    name: "stream.h",
    text: include_str!("stream.h"),
    needs: &[warpgroup_multiply::HEADER, pipeline::HEADER],
};

/// A warpgroup pauses after so many steps, and only then can it end for a panic.
const MAX_STEPS: usize = 256;

#[device]
impl<S, const COLUMNS: usize> Accumulator<S, 64, COLUMNS> {
    /// Waits for the next tile of `a` and of `b`, adds their product, and releases them, so many times. Of each left
    /// tile it takes the `part`th 64 rows.
    ///
    /// That is a loop around [`add_product`](Self::add_product), but each product starts while the one before still runs.
    ///
    /// # Panics
    ///
    /// As that and [`Consumer::wait`] do, if a pipeline has only one stage, and if the threads' `steps` differ.
    #[track_caller]
    pub fn add_products<
        T: Operand<Sum = S>,
        const ROWS: usize,
        const DEPTH: usize,
        A: Layout,
        B: Layout,
    >(
        &mut self,
        (a, part): (&mut Consumer<'_, T, ROWS, DEPTH, A>, usize),
        b: &mut Consumer<'_, T, DEPTH, COLUMNS, B>,
        steps: usize,
    ) {
        const { check_sides::<T, A, B>(DEPTH, COLUMNS) }
        let ((left, left_ring), (right, right_ring)) = (a.stream(), b.stream());
        let left = left.part::<64, DEPTH>([part, 0]);
        // Even for no steps, the threads must agree.
        for chunk in 0..steps.div_ceil(MAX_STEPS).max(1) {
            let rest = steps - chunk * MAX_STEPS;
            let (steps, is_last) = (MAX_STEPS.min(rest) as u32, rest <= MAX_STEPS);
            multiply_streams(&mut self.values, left, left_ring, right, right_ring, steps, is_last);
        }
    }
}

#[intrinsic(
    block,
    "ws::warpgroup::multiply_streams<$T, $DEPTH>(*$0, $1, *$2, $3, *$4, $5, $6, $site)",
    WarpgroupMultiply
)]
fn multiply_streams<
    T: Operand,
    S,
    const DEPTH: usize,
    const COLUMNS: usize,
    A: Layout,
    B: Layout,
>(
    sums: &mut [S; COLUMNS],
    a: TileView<'_, T, 64, DEPTH, A>,
    a_ring: &mut Ring,
    b: TileView<'_, T, DEPTH, COLUMNS, B>,
    b_ring: &mut Ring,
    steps: u32,
    is_last: bool,
) {
    kernel_only("Accumulator::add_products")
}
