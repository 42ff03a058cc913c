//! The third step of a level: giving each bucket its range, and filing it for what comes next.

use super::hand::me;
use super::lists::{BUCKETS, FILL, Jobs, KEEP, Leaf, Lengths, SORT, Segment, Split, UNMOVED};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::lanes::LaneMap;
use crate::sort::short;
use crate::sort::tuning::FILL_LEN;

/// The ranks `start..end` of each lane of `lane_len` items.
#[derive(Clone, Copy, DeviceType)]
pub struct Wanted {
    pub lane_len: usize,
    pub start: usize,
    pub end: usize,
}

#[device]
impl Wanted {
    fn any_of(self, range: Segment) -> bool {
        if self.start == 0 && self.end >= self.lane_len {
            return true;
        }
        let first = range.start % self.lane_len;
        first < self.end && self.start < first + range.len
    }
}

/// A thread for each lane files it, unless it is short.
#[kernel]
pub fn file_lanes<K: UnsignedInt>(
    offsets: &[usize],
    longest: usize,
    count: usize,
    leaf_limit: usize,
    lengths: &mut [Lengths],
    segments: &mut [Segment],
    leaves: &mut [Leaf<K>],
) {
    let (lanes, lane) = (LaneMap { offsets, longest }, thread::global_id());
    if lane < count {
        let start = lanes.start(lane);
        let len = lanes.start(lane + 1) - start;
        if len > short::LONGEST {
            let mut lists = Lists { lengths: &mut lengths[0], segments, leaves };
            lists.file(Segment { start, len }, 0, leaf_limit);
        }
    }
}

/// A block for each split, and a thread for each of its buckets. Only a `stable` sort has to move the
/// items of a bucket that one value fills.
#[kernel(threads = BUCKETS)]
pub fn place_buckets<K: UnsignedInt>(
    level: usize,
    leaf_limit: usize,
    wanted: Wanted,
    stable: bool,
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
        let (range, moves, value) = (Segment { start, len }, level + 1, only_value(split, me()));
        buckets[id][me()] = start;
        if let Some(value) = value
            && !stable
        {
            buckets[id][me()] = UNMOVED;
            lists.file_pieces(range, moves, FILL, value);
        } else if value.is_some() || !wanted.any_of(range) {
            lists.file_pieces(range, moves, KEEP, K::ZERO);
        } else {
            lists.file(range, moves, leaf_limit);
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
    /// Files a range to be sorted, whose items `moves` levels have moved.
    fn file(&mut self, range: Segment, moves: usize, leaf_limit: usize) {
        let Segment { start, len } = range;
        if len > leaf_limit {
            let at = atomic::add(&mut self.lengths.segments[moves], 1);
            self.segments[at as usize] = range;
        } else {
            let at = atomic::add(&mut self.lengths.leaves, 1) as usize;
            self.leaves[at] = Leaf { start, len, moves: moves as u32, task: SORT, value: K::ZERO };
        }
    }

    /// Files a range that needs no sorting, in pieces for many blocks to write.
    fn file_pieces(&mut self, range: Segment, moves: usize, task: u32, value: K) {
        let pieces = range.len.div_ceil(FILL_LEN);
        let first = atomic::add(&mut self.lengths.leaves, pieces as u32) as usize;
        for i in 0..pieces {
            let (start, len) = (range.start + i * FILL_LEN, FILL_LEN.min(range.len - i * FILL_LEN));
            self.leaves[first + i] = Leaf { start, len, moves: moves as u32, task, value };
        }
    }
}
