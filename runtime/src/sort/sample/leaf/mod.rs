//! The base case. A *leaf* is a range that needs no more partitioning, which one block finishes.

mod block_sort;
mod histogram;
mod oversized;

pub use block_sort::{BlockSort, block_or, is_one_digit};
pub use oversized::Oversized;
use warpsmith_macros::Arguments;

use super::tuning::LEAF_ITEMS;
use super::work_lists::{Counters, for_each_of_block};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::striped::Striped;

/// A thread's items of a leaf.
pub type LeafItems<K, const THREADS: usize> = Striped<K, THREADS, LEAF_ITEMS>;

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Leaf<K: UnsignedInt> {
    /// Where it starts in the result.
    pub start: usize,
    /// Where its space starts in the allocation of all the alternate buffers.
    pub alternate_start: usize,
    pub len: u16,
    pub location: Location,
    pub task: Task,
    /// For [`Task::SortPart`], the index of its [`Oversized`] bucket.
    pub first_part: u32,
    /// For [`Task::Fill`], the item to fill it with.
    pub key: K,
}

#[device]
impl<K: UnsignedInt> Leaf<K> {
    /// A whole segment, which no level has touched.
    pub fn of_segment(start: usize, len: usize) -> Self {
        let (len, location, task) = (len as u16, Location::Input, Task::Sort);
        Self { start, alternate_start: 0, len, location, task, first_part: 0, key: K::ZERO }
    }
}

/// Where a leaf's items are.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
pub enum Location {
    /// They are the caller's keys, which no level has encoded or moved.
    Input,
    Alternate,
    /// The levels have brought them back to the primary buffer.
    Primary,
}

/// What a leaf still needs.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
pub enum Task {
    Sort,
    /// It is a part of an [`Oversized`] bucket.
    SortPart,
    /// Its items may stay in their order: they tie, or none of their ranks is wanted.
    Copy,
    /// It is from an equality bucket whose items were only counted.
    Fill,
}

/// The leaves that one launch sorts.
///
/// A kernel has just enough registers if it has no loop. So the expected leaves get a block each, and
/// the blocks of the other launches stride over theirs.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
pub enum Batch {
    /// Equal segments, which need no list, with blocks of the usual size or small ones.
    Segments,
    SmallSegments,
    /// The start of the list, and what is beyond that, which is seldom much.
    Expected,
    Rest,
    /// The list of small leaves.
    Small,
}

/// The work of a launch of the leaf sort.
#[derive(DeviceType, Arguments)]
pub struct Leaves<'a, K: UnsignedInt> {
    pub batch: Batch,
    /// Without a list, each block's leaf is a segment of `segment_len` keys.
    pub list: Option<&'a [Leaf<K>]>,
    pub segment_len: usize,
    /// How many leaves are [`Batch::Expected`].
    pub expected: u32,
    /// They have the list's length.
    pub counters: &'a [Counters],
    pub oversized: &'a mut [Oversized],
}

#[device]
impl<K: UnsignedInt> Leaves<'_, K> {
    /// Calls `finish` with each of this block's leaves and its index. It has several only if it `STRIDES`.
    pub fn for_each<const STRIDES: bool>(
        &mut self,
        mut finish: impl FnMut(&mut Self, Leaf<K>, usize),
    ) {
        if STRIDES {
            let Counters { leaves, small_leaves, .. } = self.counters[0];
            let (first, end) = if self.batch == Batch::Small {
                (0, small_leaves)
            } else {
                (self.expected, leaves)
            };
            return for_each_of_block(end.saturating_sub(first), |i| {
                let leaf = self.get(first as usize + i);
                finish(self, leaf, first as usize + i);
            });
        }
        let id = block::idx().x as usize;
        if self.list.is_none() || id < self.counters[0].leaves as usize {
            let leaf = self.get(id);
            finish(self, leaf, id);
        }
    }

    /// Leaf `id` again, after a sort. The shuffle hides from the compiler that it has loaded this leaf
    /// before, or it would spill that copy.
    pub fn get_again(&self, id: usize) -> Leaf<K> {
        self.get(warp::shuffle(id as u32, 0) as usize)
    }

    fn get(&self, id: usize) -> Leaf<K> {
        match self.list {
            Some(list) => list[id],
            None => Leaf::of_segment(id * self.segment_len, self.segment_len),
        }
    }
}
