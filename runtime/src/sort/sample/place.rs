//! The third step of a level: giving each bucket its range, and filing it for what comes next.

use super::hand::me;
use super::lists::{BUCKETS, CONSTANT, Jobs, Leaf, Lengths, MAX_LEVELS, Segment, Split, UNMOVED};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::tuning::FILL_LEN;

/// One thread empties the lists and files the whole input.
#[kernel(threads = 1)]
pub fn file_input<K: UnsignedInt>(
    len: usize,
    leaf_limit: usize,
    lengths: &mut [Lengths],
    segments: &mut [Segment],
    leaves: &mut [Leaf<K>],
) {
    let none = [0; MAX_LEVELS];
    lengths[0] = Lengths { segments: none, tiles: none, label_rows: none, leaves: 0 };
    let mut lists = Lists { lengths: &mut lengths[0], segments, leaves };
    lists.file(Segment { start: 0, len }, 0, leaf_limit);
}

/// A block for each split, and a thread for each of its buckets.
#[kernel(threads = BUCKETS)]
pub fn place_buckets<K: UnsignedInt>(
    level: usize,
    leaf_limit: usize,
    splits: &[Split<K>],
    buckets: &mut [[usize; BUCKETS]],
    lengths: &mut [Lengths],
    segments: &mut [Segment],
    leaves: &mut [Leaf<K>],
) {
    let mut lists = Lists { lengths: &mut lengths[0], segments, leaves };
    let mut jobs = Jobs::among(lists.lengths.segments[level]);
    while let Some(id) = jobs.take() {
        let split = &splits[id];
        let len = buckets[id][me()];
        let start = split.start + block::exclusive_scan(len, 0, |a, b| a + b);
        if len == 0 {
            continue;
        }
        if let Some(value) = only_value(split, me()) {
            buckets[id][me()] = UNMOVED;
            lists.file_constant(Segment { start, len }, value);
        } else {
            buckets[id][me()] = start;
            lists.file(Segment { start, len }, level + 1, leaf_limit);
        }
    }
}

/// The value that all items of a bucket must have, if there is one.
#[device]
fn only_value<K: UnsignedInt>(split: &Split<K>, bucket: usize) -> Option<K> {
    let lowest = split.lowest[bucket];
    let above = if bucket + 1 < BUCKETS { split.lowest[bucket + 1] } else { K::ZERO };
    if split.searched != 0 && lowest.wrapping_add(K::ONE) == above { Some(lowest) } else { None }
}

/// The lists that a range can be added to.
#[derive(DeviceType)]
struct Lists<'a, K: UnsignedInt> {
    lengths: &'a mut Lengths,
    segments: &'a mut [Segment],
    leaves: &'a mut [Leaf<K>],
}

#[device]
impl<K: UnsignedInt> Lists<'_, K> {
    /// Files a range whose items `moves` levels have moved.
    fn file(&mut self, range: Segment, moves: usize, leaf_limit: usize) {
        let Segment { start, len } = range;
        if len > leaf_limit {
            let at = atomic::add(&mut self.lengths.segments[moves], 1);
            self.segments[at as usize] = range;
        } else {
            let at = atomic::add(&mut self.lengths.leaves, 1);
            self.leaves[at as usize] = Leaf { start, len, moves: moves as u32, value: K::ZERO };
        }
    }

    /// Files a range of copies of `value`, in pieces for many blocks to write.
    fn file_constant(&mut self, range: Segment, value: K) {
        let pieces = range.len.div_ceil(FILL_LEN);
        let first = atomic::add(&mut self.lengths.leaves, pieces as u32) as usize;
        for i in 0..pieces {
            let (start, len) = (range.start + i * FILL_LEN, FILL_LEN.min(range.len - i * FILL_LEN));
            self.leaves[first + i] = Leaf { start, len, moves: CONSTANT, value };
        }
    }
}
