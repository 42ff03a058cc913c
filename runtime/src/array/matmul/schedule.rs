//! Cuts a product into jobs, each for one tile of the result.

use super::tuning::{BAND_TILES, MAX_SPLITS, MIN_SPLIT_DEPTH};
use crate::prelude::*;
use crate::{Error, Result};

pub const BATCH_AXES: usize = 3;
pub const RANK: usize = BATCH_AXES + 2;

/// The extents of a product. `depth` is that of the axis which is summed over.
#[derive(Clone, Copy, DeviceType)]
pub struct Problem {
    pub batch: [usize; BATCH_AXES],
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
}

#[device]
impl Problem {
    pub fn matrices(self) -> usize {
        self.batch[0] * self.batch[1] * self.batch[2]
    }
}

/// With too few tiles to fill the device, the depth is *split* too, and the partial sums are added afterwards.
#[derive(Clone, Copy, DeviceType)]
pub struct Schedule {
    pub problem: Problem,
    /// Down and across a matrix.
    tiles: [u32; 2],
    pub splits: u32,
    split_steps: usize,
    /// Of all splits.
    steps: usize,
    pub jobs: u32,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Job {
    pub batch: [usize; BATCH_AXES],
    /// Each split has its own matrices, after those of the split before.
    pub matrix: usize,
    pub row: usize,
    pub column: usize,
    /// Along the depth, where it starts and how many of the tile's it takes.
    pub start: usize,
    pub steps: usize,
}

impl Schedule {
    /// For tiles of so many rows, columns and steps of depth, of which the device has `slots` at once.
    pub fn new(problem: Problem, tile: [usize; 3], slots: usize) -> Result<Self> {
        let tiles = [problem.rows.div_ceil(tile[0]), problem.columns.div_ceil(tile[1])];
        let (count, steps) =
            (tiles[0] * tiles[1] * problem.matrices(), problem.depth.div_ceil(tile[2]));
        // Two splits gain less than the kernel that adds them costs.
        let wanted = Some((slots / count).min(problem.depth / MIN_SPLIT_DEPTH).min(MAX_SPLITS))
            .filter(|&splits| splits > 2);
        let split_steps = steps.div_ceil(wanted.unwrap_or(1));
        let splits = steps.div_ceil(split_steps);
        let Ok(jobs) = i32::try_from(count * splits) else {
            let problem = format!(
                "a product can have 2^31 - 1 tiles of {} by {}, and this has {count}",
                tile[0], tile[1]
            );
            return Err(Error::Array { problem });
        };
        Ok(Self {
            problem,
            tiles: tiles.map(|n| n as u32),
            splits: splits as u32,
            split_steps,
            steps,
            jobs: jobs as u32,
        })
    }

    /// The most jobs of a block if so many take them in turn, and the steps of each.
    pub fn longest(self, slots: usize) -> (usize, usize) {
        ((self.jobs as usize).div_ceil(slots), self.split_steps)
    }

    /// The elements that are stored, for all splits.
    pub fn sums(self) -> usize {
        self.splits as usize * self.problem.matrices() * self.problem.rows * self.problem.columns
    }
}

#[device]
impl Schedule {
    /// Neighbouring jobs go down a band of tiles, so that they share their operands in the cache. A kernel gives
    /// its `extents` again, because they are constants there.
    pub fn job(self, number: u32, extents: [usize; 3]) -> Job {
        let ([down, across], [_, middle, inner]) =
            (self.tiles, self.problem.batch.map(|extent| extent as u32));
        let (matrix, tile) = (number / (down * across), number % (down * across));
        let band = tile / across / BAND_TILES * BAND_TILES;
        let (within, height) = (tile - band * across, BAND_TILES.min(down - band));
        let matrices = self.problem.matrices() as u32;
        let (split, batch) = (matrix / matrices, matrix % matrices);
        let first_step = split as usize * self.split_steps;
        Job {
            batch: [batch / inner / middle, batch / inner % middle, batch % inner]
                .map(|index| index as usize),
            matrix: matrix as usize,
            row: (band + within % height) as usize * extents[0],
            column: (within / height) as usize * extents[1],
            start: first_step * extents[2],
            steps: self.split_steps.min(self.steps - first_step),
        }
    }
}

#[device]
impl Job {
    /// The index in the left side of its first row, this far along the depth from its start.
    pub fn left(self, depth: usize) -> [usize; RANK] {
        [self.batch[0], self.batch[1], self.batch[2], self.row, self.start + depth]
    }

    /// The same in the right side, of its first column.
    pub fn right(self, depth: usize) -> [usize; RANK] {
        [self.batch[0], self.batch[1], self.batch[2], self.start + depth, self.column]
    }
}
