//! The base case. A *leaf* is a range that needs no more partitioning, which one block finishes.

mod distribution_sort;
mod heavy_bins;
mod histogram;
mod oversized;

pub use distribution_sort::DistributionSort;
pub use oversized::Oversized;
use warpsmith_macros::Arguments;

use super::striped::Striped;
use super::tuning::LEAF_ITEMS;
use super::work_lists::Counters;
use crate::num::UnsignedInt;
use crate::prelude::*;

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
    /// A linear classifier made the leaf, so its items are probably uniform.
    SortUniform,
    Sort,
    /// It is a part of an [`Oversized`] bucket.
    SortPart,
    /// Its items may stay in their order: they tie, or none of their ranks is wanted.
    Copy,
    /// It is from an equality bucket whose items were only counted.
    Fill,
}

/// The work of a leaf sort.
#[derive(DeviceType, Arguments)]
pub struct Leaves<'a, K: UnsignedInt> {
    /// Without a list, each block's leaf is a segment of `segment_len` keys.
    pub list: Option<&'a [Leaf<K>]>,
    pub segment_len: usize,
    /// They have the list's length.
    pub counters: &'a [Counters],
    pub oversized: &'a mut [Oversized],
}

#[device]
impl<K: UnsignedInt> Leaves<'_, K> {
    pub fn count(&self) -> u32 {
        if self.list.is_some() { self.counters[0].leaves } else { grid::dim().x }
    }

    /// A [`count`](Self::count) that is loaded anew, and not kept in a register since the last.
    pub fn count_again(&self) -> u32 {
        if self.list.is_some() { atomic::load(&self.counters[0].leaves) } else { grid::dim().x }
    }

    pub fn get(&self, id: usize) -> Leaf<K> {
        match self.list {
            Some(list) => list[id],
            None => Leaf::of_segment(id * self.segment_len, self.segment_len),
        }
    }

    /// The bucket that leaf `id` is a part of. Loading the leaf again spares a register during its sort.
    pub fn bucket_of_part(&mut self, id: usize) -> &mut Oversized {
        let first_part = self.get(id).first_part;
        &mut self.oversized[first_part as usize]
    }
}
