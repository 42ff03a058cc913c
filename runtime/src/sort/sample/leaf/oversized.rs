//! A bucket that is still too long for a leaf after the last level.
//!
//! Its *parts* are leaves that are sorted in the alternate buffer. The block that sorts the last of
//! them merges them all into the result.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::striped::{Striped, tid};
use crate::sort::sample::store::store_range;
use crate::sort::sample::work_lists::Bucket;

/// Binary searches that a thread interleaves, so that each hides the others' latency.
const BATCH: usize = 5;

#[derive(Clone, Copy, DeviceType)]
pub struct Oversized {
    pub bucket: Bucket,
    pub part_len: u32,
    pub unsorted_parts: u32,
}

#[device]
impl Oversized {
    /// Notes that this block has stored a sorted part. Gives whether that was the last, in which case
    /// the block now sees them all.
    pub fn finish_part(&mut self) -> bool {
        block::sync();
        block::sync_or(tid() == 0 && atomic::add_acq_rel(&mut self.unsorted_parts, u32::MAX) == 1)
    }

    /// Merges the sorted parts of the bucket's `keys` stably, by calling `put(from, to)` for each key.
    /// A key's rank is the sum of its ranks in all the parts. `staging` is shared memory for one part.
    pub fn merge<K: UnsignedInt, const THREADS: usize>(
        &self,
        keys: &[K],
        codec: Codec<K>,
        staging: &mut [K],
        mut put: impl FnMut(usize, usize),
    ) {
        let part_len = self.part_len as usize;
        let part_at = |start: usize| &keys[start..keys.len().min(start + part_len)];
        let mut staged_start = usize::MAX;
        for own_start in (0..keys.len()).step_by(part_len) {
            let own_part = part_at(own_start);
            for first in (0..own_part.len()).step_by(THREADS * BATCH) {
                let own = Striped::<K, THREADS, BATCH>::load(&own_part[first..]).comparable(codec);
                let mut ranks = [0; BATCH];
                for start in (0..keys.len()).step_by(part_len).filter(|&start| start != own_start) {
                    let part = part_at(start);
                    let items = &mut staging[..part.len()];
                    if mem::replace(&mut staged_start, start) != start {
                        block::sync();
                        store_range::<K, THREADS>(items, 0, |i, _| codec.rank(part[i]));
                        block::sync();
                    }
                    let in_part = partition_points(items, |i, item| {
                        (item < own.items[i]) | ((item == own.items[i]) & (start < own_start))
                    });
                    ranks = std::array::from_fn(|i| ranks[i] + in_part[i] as usize);
                }
                own.for_each(|i, _| {
                    let at = first + i * THREADS + tid();
                    put(own_start + at, ranks[i] + at);
                });
            }
        }
    }
}

/// For each `i`, how many of the sorted `items` are such that `is_before(i, item)`.
#[device]
fn partition_points<K: UnsignedInt>(
    items: &[K],
    is_before: impl Fn(usize, K) -> bool,
) -> [u32; BATCH] {
    let (len, mut counts) = (items.len() as u32, [0; BATCH]);
    let mut step = 1u32 << len.ilog2();
    while step > 0 {
        counts = std::array::from_fn(|i| {
            let more = (counts[i] + step).min(len);
            if is_before(i, items[more as usize - 1]) { more } else { counts[i] }
        });
        step /= 2;
    }
    counts
}
