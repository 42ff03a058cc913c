//! Which vector of an expression each thread computes.

use super::load::VECTOR_LEN;
use super::loop_nest::{Extents, LoopNest};
use super::tuning::{THREADS, TILE_ROWS, TILE_STACK, WARP_ROWS};
use crate::prelude::*;
use crate::sort::common::axis::Axis;

/// Threads take a row's vectors in turn, unless some load runs down the columns. Then each warp takes a few vectors
/// of several rows, so that both directions use whole sectors of the cache.
#[derive(Clone, Copy, DeviceType)]
pub struct Walk {
    extents: Extents,
    tiles: Option<Tiles>,
}

#[derive(Clone, Copy, DeviceType)]
struct Tiles {
    /// The rows as an array, whose axis a tile's rows follow.
    rows: Axis,
    /// The tiles in a stack, which is a power of two.
    stack: usize,
    /// The stacks along the rows, and along the axis.
    across: usize,
    down: usize,
}

impl Walk {
    pub fn of(nest: &LoopNest) -> Self {
        let extents = nest.extents();
        let tiles = nest.transposed_axis().map(|rows| {
            let tiles_down = rows.len.div_ceil(TILE_ROWS);
            let stack = TILE_STACK.min(1 << tiles_down.ilog2());
            let across = extents.vectors_per_row().div_ceil(THREADS / TILE_ROWS);
            Tiles { rows, stack, across, down: tiles_down.div_ceil(stack) }
        });
        Self { extents, tiles }
    }

    pub fn blocks(self) -> usize {
        match self.tiles {
            Some(Tiles { rows, stack, across, down, .. }) => {
                rows.outer * rows.inner * down * across * stack
            }
            None => (self.extents.kept * self.extents.vectors_per_row()).div_ceil(THREADS),
        }
    }

    pub fn grid(self) -> Grid {
        Grid::new(self.blocks(), THREADS)
    }
}

/// A vector of the expression, as a fused closure takes it.
#[derive(Clone, Copy, DeviceType)]
pub struct Vector {
    pub row: usize,
    pub column: usize,
    pub len: usize,
}

#[device]
impl Walk {
    /// Visits the vector that this thread has in a block of the [`grid`](Self::grid), if any, and its row-major index.
    pub fn visit(self, block: usize, mut visit: impl FnMut(Vector, usize)) {
        let Self { extents, tiles } = self;
        let (row, vector) = match tiles {
            Some(tiles) => tiles.own(block),
            None => {
                let id = block * THREADS + thread::idx().x as usize;
                let row = if extents.kept == 1 { 0 } else { id / extents.vectors_per_row() };
                (row, id - row * extents.vectors_per_row())
            }
        };
        let column = vector * VECTOR_LEN;
        if row < extents.kept && column < extents.columns {
            let (len, index) =
                (VECTOR_LEN.min(extents.columns - column), row * extents.columns + column);
            // The constant length lets the compiler drop the tests for a short vector from the usual case.
            if len == VECTOR_LEN {
                visit(Vector { row, column, len: VECTOR_LEN }, index);
            } else {
                visit(Vector { row, column, len }, index);
            }
        }
    }
}

#[device]
impl Tiles {
    /// This thread's row, or none that exists, and the number of its vector there. Blocks have 31-bit numbers.
    fn own(self, block: usize) -> (usize, usize) {
        let Self { rows, stack, across, down } = self;
        let (in_stack, stacks) = (block & (stack - 1), block as u32 >> stack.trailing_zeros());
        let (tile_column, bands) = (stacks % across as u32, stacks / across as u32);
        // A single matrix is spared these divisions, which take as long as its loads.
        let (mut band, mut outer, mut inner) = (bands, 0, 0);
        if bands >= down as u32 {
            let matrix = bands / down as u32;
            (band, outer, inner) =
                (bands % down as u32, matrix / rows.inner as u32, matrix % rows.inner as u32);
        }

        let (own_warp, lane) = (warp::id() as usize, warp::lane() as usize);
        let (warps_down, warp_vectors) = (TILE_ROWS / WARP_ROWS, warp::SIZE as usize / WARP_ROWS);
        let row_in_tile = own_warp % warps_down * WARP_ROWS + lane % WARP_ROWS;
        let vector_in_tile = own_warp / warps_down * warp_vectors + lane / WARP_ROWS;
        let position = (band as usize * stack + in_stack) * TILE_ROWS + row_in_tile;
        let row = (outer as usize * rows.len + position) * rows.inner + inner as usize;
        let vector = tile_column as usize * (THREADS / TILE_ROWS) + vector_in_tile;
        (if position < rows.len { row } else { usize::MAX }, vector)
    }
}
