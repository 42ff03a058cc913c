//! One level of partitioning: its parameters, and which buffers it reads and writes.
//!
//! The *primary* buffer is the caller's, and ends up with the result. The *alternate* is scratch. Each
//! level that overallocates has a longer alternate of its own, and all of them share one allocation.

use super::classify::BUCKETS;
use super::tuning::{MIN_SAMPLES, OVERSAMPLING, ROOMY_LEAF_LEN};
use super::work_lists::Bucket;
use crate::ViewMut;
use crate::prelude::*;

/// Enough for 2^40 items.
pub const MAX_LEVELS: usize = 4;
/// How many times longer than the keys an overallocated alternate is.
pub const OVERALLOCATION: usize = 2;

/// The mean length of bucket to aim at.
#[derive(Clone, Copy, DeviceType)]
pub struct TargetLen {
    /// For buckets that vary with the sampling error, or with a skew that the sample did not show.
    pub skewed: usize,
    pub uniform: usize,
}

#[device]
impl TargetLen {
    /// How many buckets to make of `len` items.
    pub fn buckets(self, len: usize, is_uniform: bool) -> usize {
        let target = if is_uniform { self.uniform } else { self.skewed };
        len.min(BUCKETS * target).div_ceil(target)
    }

    /// How many of `len` items to sample, where a block can sort at `most` so many.
    pub fn samples(self, len: usize, is_uniform: bool, most: usize) -> usize {
        let is_tight = !is_uniform && self.skewed > ROOMY_LEAF_LEN;
        ((self.buckets(len, false) * OVERSAMPLING) << is_tight as u32).clamp(MIN_SAMPLES, most)
    }
}

#[derive(Clone, Copy, DeviceType)]
pub struct Level {
    pub depth: usize,
    pub target: TargetLen,
    /// For a subproblem that this level can cut into leaves, as it can most ragged segments.
    pub short_target: TargetLen,
    pub tile_len: usize,
    pub leaf_capacity: usize,
    /// Whether the whole input is its one subproblem, which no kernel has listed.
    pub is_root: bool,
    pub is_last: bool,
    /// Whether items that tie must keep their order.
    pub is_stable: bool,
    pub reads_alternate: bool,
    pub writes_alternate: bool,
    /// Whether buckets get their space before they are counted.
    pub overallocates: bool,
    /// Where this level's alternate starts in the allocation of them all.
    pub alternate_offset: usize,
    /// These two size the grids. Every kernel strides over its list, so a wrong guess costs only time.
    pub expected_subproblems: usize,
    pub expected_tiles: usize,
}

impl Level {
    /// This level's input and output.
    pub fn route<'a, T>(
        self,
        primary: &'a mut Slice<T>,
        alternates: &'a mut Slice<T>,
    ) -> (ViewMut<'a, T>, ViewMut<'a, T>) {
        let (earlier, own) = alternates.split_at_mut(self.alternate_offset);
        match (self.reads_alternate, self.writes_alternate) {
            (false, _) => (primary.slice_mut(..), own),
            (true, false) => (own, primary.slice_mut(..)),
            (true, true) => (earlier, own),
        }
    }
}

#[device]
impl Level {
    /// What to aim at for a subproblem of `len` items.
    pub fn target_for(self, len: usize) -> TargetLen {
        if len <= BUCKETS * self.short_target.skewed { self.short_target } else { self.target }
    }

    /// Where a subproblem's items start in this level's input.
    pub fn input_start(self, subproblem: Bucket) -> usize {
        if self.reads_alternate { subproblem.alternate_start } else { subproblem.start }
    }

    /// Where the space of a subproblem's buckets starts in this level's alternate.
    pub fn alternate_start(self, subproblem: Bucket) -> usize {
        if self.overallocates {
            OVERALLOCATION * subproblem.start
        } else {
            subproblem.alternate_start
        }
    }

    /// Whether a bucket's items have to be scattered. Bare keys of an equality bucket are only
    /// counted, and written again from their splitter at the end.
    pub fn moves(self, is_equality_bucket: bool) -> bool {
        self.is_stable || !is_equality_bucket
    }
}

/// One of the two times that a level launches its scatter.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(usize)]
pub enum Pass {
    /// Counts all items, and moves those that fit their bucket's estimated capacity.
    Counting,
    /// Moves the items of the subproblems that did not fit, now that the counts are known.
    Exact,
}
