//! How many threads a launch has, and how they form blocks.

use crate::backend::{Limits, Shape, within_limit};
use crate::code::Program;
use crate::error::{Error, Result};

/// The block size where neither the grid nor the kernel names one.
const DEFAULT_THREADS: u32 = 256;

/// A size in up to three dimensions: a `u32`, `usize` or `i32`, or a tuple of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent([i128; 3]);

/// The threads of a launch. An integer `n` converts to a grid of at least `n` threads.
///
/// Sizes are checked at the launch. A grid with no blocks is allowed, and does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Grid {
    layout: Layout,
    shared_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    AtLeast(Extent),
    Each,
    Cover { size: Extent, threads: Extent },
    Exactly { blocks: Extent, threads: Extent },
}

impl Grid {
    /// A thread for each element of the kernel's first `&mut` slice. The last block is whole, so
    /// the kernel must still compare its index with the length.
    pub fn each() -> Self {
        Self { layout: Layout::Each, shared_bytes: 0 }
    }

    /// Enough blocks of the shape `threads` to cover `size`.
    pub fn cover(size: impl Into<Extent>, threads: impl Into<Extent>) -> Self {
        Self {
            layout: Layout::Cover { size: size.into(), threads: threads.into() },
            shared_bytes: 0,
        }
    }

    /// Exactly these blocks, each of the shape `threads`.
    pub fn new(blocks: impl Into<Extent>, threads: impl Into<Extent>) -> Self {
        let layout = Layout::Exactly { blocks: blocks.into(), threads: threads.into() };
        Self { layout, shared_bytes: 0 }
    }

    /// Gives each block this much dynamic shared memory, for `shared::slice` to take from.
    pub fn shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// The shape of the launch, or `None` if it has no blocks. `each` is the length of the first
    /// `&mut` slice.
    pub(super) fn resolve(
        self,
        program: &Program,
        each: Option<usize>,
        limits: &Limits,
    ) -> Result<Option<Shape>> {
        let kernel = program.name;
        let refuse = |problem: String| Error::Grid { kernel, problem };
        let line =
            Extent::from(program.threads.unwrap_or(DEFAULT_THREADS.min(limits.threads_per_block)));
        let (size, threads) = match self.layout {
            Layout::AtLeast(size) => (size, line),
            Layout::Each => {
                let problem = "`Grid::each()` needs a `&mut` slice among the arguments";
                (each.ok_or_else(|| refuse(problem.into()))?.into(), line)
            }
            Layout::Cover { size, threads } | Layout::Exactly { blocks: size, threads } => {
                (size, threads)
            }
        };
        if let Some(negative) = size.0.iter().chain(&threads.0).find(|&&extent| extent < 0) {
            return Err(refuse(format!("the grid has the negative size {negative}")));
        }
        let [mut blocks, threads] = [size, threads].map(|extent| extent.0.map(i128::unsigned_abs));

        let per_block = threads.into_iter().fold(1, u128::saturating_mul);
        if per_block == 0 {
            return Err(refuse("a block needs at least one thread".into()));
        }
        if let Some(demanded) =
            program.threads.filter(|&demanded| u128::from(demanded) != per_block)
        {
            let problem = format!("it has `threads = {demanded}`, but the blocks have {per_block}");
            return Err(refuse(problem));
        }
        within_limit(kernel, "threads per block", per_block, limits.threads_per_block.into())?;
        if !matches!(self.layout, Layout::Exactly { .. }) {
            blocks = std::array::from_fn(|axis| {
                // Both are at most a `usize`, and wider division is slow.
                (blocks[axis] as u64).div_ceil(threads[axis] as u64).into()
            });
        }
        for axis in 0..3 {
            let along = ["threads along x", "threads along y", "threads along z"][axis];
            within_limit(kernel, along, threads[axis], Limits::BLOCK_DIM[axis].into())?;
            let along = ["blocks along x", "blocks along y", "blocks along z"][axis];
            within_limit(kernel, along, blocks[axis], Limits::GRID_DIM[axis].into())?;
        }
        // So that `thread::global_id()` cannot overflow.
        let total = blocks.into_iter().fold(per_block, u128::saturating_mul);
        within_limit(kernel, "threads", total, usize::MAX as u128)?;
        check_shared(kernel, self.shared_bytes, limits)?;

        let [blocks, threads] = [blocks, threads].map(|extent| extent.map(|size| size as u32));
        Ok((total > 0).then_some(Shape { blocks, threads, shared_bytes: self.shared_bytes as u32 }))
    }
}

pub(super) fn check_shared(kernel: &'static str, bytes: usize, limits: &Limits) -> Result<()> {
    let limit = limits.shared_bytes_per_block.min(u32::MAX as usize);
    within_limit(kernel, "bytes of shared memory per block", bytes as u128, limit as u128)
}

macro_rules! sizes {
    ($($int:ty),*) => {$(
        impl From<$int> for Extent {
            fn from(x: $int) -> Self {
                Self([x as i128, 1, 1])
            }
        }

        impl From<$int> for Grid {
            fn from(threads: $int) -> Self {
                Self { layout: Layout::AtLeast(threads.into()), shared_bytes: 0 }
            }
        }

        impl Size for $int {}
    )*};
}
sizes!(u32, usize, i32);

use sealed::Size;
mod sealed {
    /// One coordinate of an extent.
    pub trait Size: Into<super::Extent> {}
}

impl<X: Size, Y: Size> From<(X, Y)> for Extent {
    fn from((x, y): (X, Y)) -> Self {
        (x, y, 1).into()
    }
}

impl<X: Size, Y: Size, Z: Size> From<(X, Y, Z)> for Extent {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        Self([x.into().0[0], y.into().0[0], z.into().0[0]])
    }
}
