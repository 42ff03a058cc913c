//! Fits a grid to a kernel, in the same way for the host's launches and for the device's.

use std::fmt;

use warpsmith_macros::{DeviceType, device};

use crate::backend::{Limits, Shape, within_limit};
use crate::code::Program;
use crate::error::{Error, Result};
use crate::host::launch::grid::{Extent, Grid, Layout};

/// The block size where neither the grid nor the kernel names one.
const DEFAULT_THREADS: u32 = 256;

const THREADS_ALONG: [&str; 3] = ["threads along x", "threads along y", "threads along z"];
const BLOCKS_ALONG: [&str; 3] = ["blocks along x", "blocks along y", "blocks along z"];

#[derive(DeviceType)]
pub enum Fit {
    Sizes(Sizes),
    Misfit(Misfit),
}

/// There may be no blocks, and the shared memory is yet to be checked. `spawn.h` reads these.
#[derive(DeviceType)]
pub struct Sizes {
    blocks: [u32; 3],
    threads: [u32; 3],
    shared_bytes: usize,
}

#[derive(Clone, Copy, DeviceType)]
pub enum Misfit {
    NoSlice,
    Negative(i128),
    NoThreads,
    NotAsDemanded { demanded: u32, threads: u128 },
    Over { resource: &'static str, needed: u128, limit: u128 },
}

/// What a kernel's panic says of a spawn.
#[derive(DeviceType)]
pub struct Refused {
    pub kernel: &'static str,
    pub misfit: Misfit,
}

#[device]
impl Grid {
    /// `demanded` is the kernel's `threads`, and `each` the length of its first `&mut` slice.
    pub(in crate::host) fn fit(
        self,
        demanded: Option<u32>,
        each: Option<usize>,
        most_threads: u32,
    ) -> Fit {
        let line = Extent::from(demanded.unwrap_or(DEFAULT_THREADS.min(most_threads)));
        let (Extent(size), Extent(threads)) = match (self.layout, each) {
            (Layout::AtLeast(size), _) => (size, line),
            (Layout::Each, Some(len)) => (Extent::from(len), line),
            (Layout::Each, None) => return Fit::Misfit(Misfit::NoSlice),
            (Layout::Cover { size, threads } | Layout::Exactly { blocks: size, threads }, _) => {
                (size, threads)
            }
        };
        let mut per_block = 1u128;
        for axis in 0..3 {
            let least = size[axis].min(threads[axis]);
            if least < 0 {
                return Fit::Misfit(Misfit::Negative(least));
            }
            per_block = per_block.saturating_mul(threads[axis] as u128);
        }
        match demanded {
            _ if per_block == 0 => return Fit::Misfit(Misfit::NoThreads),
            Some(demanded) if demanded as u128 != per_block => {
                return Fit::Misfit(Misfit::NotAsDemanded { demanded, threads: per_block });
            }
            _ if per_block > most_threads as u128 => {
                return over("threads per block", per_block, most_threads as u128);
            }
            _ => {}
        }

        let mut sizes = Sizes { blocks: [0; 3], threads: [0; 3], shared_bytes: self.shared_bytes };
        let mut total = per_block;
        for axis in 0..3 {
            // Both are at most a `usize`, and wider division is slow.
            let (size, threads) = (size[axis] as u64, threads[axis] as u64);
            let is_exact = matches!(self.layout, Layout::Exactly { .. });
            let blocks = if is_exact { size } else { size.div_ceil(threads) };
            let (most_threads, most_blocks) = (Limits::BLOCK_DIM[axis], Limits::GRID_DIM[axis]);
            if threads > most_threads as u64 {
                return over(THREADS_ALONG[axis], threads as u128, most_threads as u128);
            }
            if blocks > most_blocks as u64 {
                return over(BLOCKS_ALONG[axis], blocks as u128, most_blocks as u128);
            }
            (sizes.blocks[axis], sizes.threads[axis]) = (blocks as u32, threads as u32);
            total *= blocks as u128;
        }
        // So that `thread::global_id()` cannot overflow.
        if total > usize::MAX as u128 {
            return over("threads", total, usize::MAX as u128);
        }
        Fit::Sizes(sizes)
    }
}

#[device]
fn over(resource: &'static str, needed: u128, limit: u128) -> Fit {
    Fit::Misfit(Misfit::Over { resource, needed, limit })
}

impl Grid {
    /// The blocks along x.
    fn whole_clusters(self, blocks: u32, program: &Program) -> Result<u32> {
        let (whole, cluster) = (blocks.next_multiple_of(program.cluster), program.cluster);
        if whole != blocks && matches!(self.layout, Layout::Exactly { .. }) {
            let problem =
                format!("it has `cluster = {cluster}`, but there are {blocks} blocks along x");
            return Err(Error::Grid { kernel: program.name, problem });
        }
        within_limit(program.name, BLOCKS_ALONG[0], whole.into(), Limits::GRID_DIM[0].into())?;
        Ok(whole)
    }

    /// The shape of a launch from the host, or `None` if it has no blocks.
    pub(in crate::host) fn resolve(
        self,
        program: &Program,
        each: Option<usize>,
        limits: &Limits,
    ) -> Result<Option<Shape>> {
        match self.fit(program.threads, each, limits.threads_per_block) {
            Fit::Misfit(misfit) => Err(misfit.error(program.name)),
            Fit::Sizes(Sizes { mut blocks, threads, shared_bytes }) => {
                if program.cluster > 1 {
                    blocks[0] = self.whole_clusters(blocks[0], program)?;
                }
                check_shared(program.name, shared_bytes, limits)?;
                let shape = Shape { blocks, threads, shared_bytes: shared_bytes as u32 };
                Ok((!blocks.contains(&0)).then_some(shape))
            }
        }
    }
}

pub(in crate::host) fn check_shared(
    kernel: &'static str,
    bytes: usize,
    limits: &Limits,
) -> Result<()> {
    let limit = limits.shared_bytes_per_block.min(u32::MAX as usize);
    within_limit(kernel, "bytes of shared memory per block", bytes as u128, limit as u128)
}

impl Misfit {
    fn error(self, kernel: &'static str) -> Error {
        let problem = match self {
            Self::Over { resource, needed, limit } => {
                return Error::Limit { kernel, resource, needed, limit };
            }
            Self::NoSlice => "`Grid::each()` needs a `&mut` slice among the arguments".into(),
            Self::Negative(size) => format!("the grid has the negative size {size}"),
            Self::NoThreads => "a block needs at least one thread".into(),
            Self::NotAsDemanded { demanded, threads } => {
                format!("it has `threads = {demanded}`, but the blocks have {threads}")
            }
        };
        Error::Grid { kernel, problem }
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.misfit.error(self.kernel).fmt(f)
    }
}
