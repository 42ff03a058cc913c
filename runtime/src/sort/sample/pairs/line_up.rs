//! Gives the tiles of a split their places in each bucket, in the order of the tiles.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::sample::hand::me;
use crate::sort::sample::lists::{BUCKETS, Jobs, Lengths, Split};
use crate::sort::tuning::TILES_PER_LINER;

pub const THREADS: usize = 256;

/// The buckets that one block lines up. The more tiles a split has, the more threads share them.
pub fn columns(tiles_per_split: usize) -> u32 {
    (THREADS / tiles_per_split.div_ceil(TILES_PER_LINER).next_power_of_two().min(THREADS / 2))
        as u32
}

/// Scans a split's `tile_counts` down the tiles. A block takes some `columns` of them, and each of
/// its threads a stretch of one column.
#[kernel(threads = THREADS)]
pub fn line_up_tiles<K: UnsignedInt>(
    level: usize,
    columns: u32,
    lengths: &[Lengths],
    splits: &[Split<K>],
    buckets: &[[usize; BUCKETS]],
    tile_counts: &[[u16; BUCKETS]],
    tile_starts: &mut [[usize; BUCKETS]],
) {
    const BATCH: usize = 16;
    let sums = shared::array::<usize, THREADS>();
    let (blocks_per_split, stretches) = (BUCKETS as u32 / columns, THREADS as u32 / columns);
    let (stretch, column) = (me() as u32 / columns, me() as u32 % columns);
    let mut jobs = Jobs::among(lengths[0].segments[level] * blocks_per_split);
    while let Some(job) = jobs.take() {
        let id = (job as u32 / blocks_per_split) as usize;
        let bucket = (job as u32 % blocks_per_split * columns + column) as u8 as usize;
        let (first, tiles) = (splits[id].first_tile, splits[id].tiles);
        let edge = |stretch: u32| (first + tiles.min(stretch * tiles.div_ceil(stretches))) as usize;
        let (from, to) = (edge(stretch), edge(stretch + 1));
        let (counts, starts) = (&tile_counts[from..to], &mut tile_starts[from..to]);
        // Reading a batch at a time keeps several loads under way.
        let batch = |at: usize| -> [u16; BATCH] {
            std::array::from_fn(|i| if at + i < counts.len() { counts[at + i][bucket] } else { 0 })
        };

        let mut sum = 0;
        for at in (0..counts.len()).step_by(BATCH) {
            sum += batch(at).into_iter().map(|count| count as u32).sum::<u32>() as usize;
        }
        block::sync();
        sums[me()] = sum;
        block::sync();
        let earlier = (0..stretch).map(|stretch| sums[(stretch * columns + column) as usize]);
        let mut start = buckets[id][bucket] + earlier.sum::<usize>();
        for at in (0..counts.len()).step_by(BATCH) {
            #[unroll]
            for (i, count) in batch(at).into_iter().enumerate() {
                if count > 0 {
                    starts[at + i][bucket] = start;
                    start += count as usize;
                }
            }
        }
    }
}
