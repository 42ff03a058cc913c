//! The work lists through which one kernel hands over to the next.
//!
//! Beside the lists of the types below, there are:
//! - `buckets`, a row for each split. `count` sums the buckets' lengths in it, `place` turns those
//!   into their starts, and `scatter` advances the starts as it claims room.
//! - `tile_counts`, a row for each tile: how many of its items go to each bucket.
//! - `tile_starts`, the same for a stable sort: where those items go.
//! - `labels`, where `count` keeps the buckets that it had to search for, a byte for each item.

use super::hand::Labels;
use super::line::Line;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// The most buckets that a level makes of one segment.
pub const BUCKETS: usize = 256;
/// Enough for 2^40 items, with a spare level.
pub const MAX_LEVELS: usize = 5;
pub const LABELS_PER_WORD: usize = 4;
/// Marks the start of a bucket that only one value fits. Its items are not moved, since their
/// number says it all.
pub const UNMOVED: usize = 1 << 63;

/// How much of each list is in use, at each level. 32 bits are enough for 2^40 items.
#[derive(Clone, Copy, DeviceType)]
pub struct Lengths {
    pub segments: [u32; MAX_LEVELS],
    pub tiles: [u32; MAX_LEVELS],
    pub label_rows: [u32; MAX_LEVELS],
    pub leaves: u32,
}

/// The entries of a list that fall to this block.
#[derive(DeviceType)]
pub struct Jobs {
    next: u32,
    len: u32,
}

#[device]
impl Jobs {
    pub fn among(len: u32) -> Self {
        Self { next: block::idx().x, len }
    }

    pub fn take(&mut self) -> Option<usize> {
        let id = self.next;
        self.next += grid::dim().x;
        if id < self.len { Some(id as usize) } else { None }
    }
}

#[derive(Clone, Copy, DeviceType)]
pub struct Segment {
    pub start: usize,
    pub len: usize,
}

/// How a segment of the current level is split.
#[derive(Clone, Copy, DeviceType)]
pub struct Split<K: UnsignedInt> {
    pub start: usize,
    pub first_tile: u32,
    pub tiles: u32,
    /// Not zero if an item's bucket is the last whose `lowest` is not above it.
    pub searched: u32,
    /// The bucket function otherwise.
    pub line: Line<K>,
    pub lowest: [K; BUCKETS],
}

/// The part of a segment that one block counts, and later scatters. It is packed to fit one load.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Tile {
    start_and_len: u64,
    pub split: u32,
    /// Its first row in `labels`, which has a word for each thread; or [`ON_LINE`].
    pub label_row: u32,
}

/// The `label_row` of a tile whose buckets need no search.
pub const ON_LINE: u32 = u32::MAX;

#[device]
impl Tile {
    pub fn new(start: usize, len: u16, split: u32, label_row: u32) -> Self {
        Self { start_and_len: ((start as u64) << 16) | len as u64, split, label_row }
    }

    pub fn item_count(self) -> u32 {
        self.start_and_len as u16 as u32
    }

    pub fn start(self) -> usize {
        (self.start_and_len >> 16) as usize
    }

    pub fn of<K: UnsignedInt>(self, items: &[K]) -> &[K] {
        &items[self.start()..][..self.item_count() as usize]
    }

    /// The buckets that the count found for this thread's items, if it searched.
    pub fn saved_labels<const THREADS: usize, const TABLE: usize, const N: usize>(
        self,
        labels: &[u32],
    ) -> Labels {
        if self.label_row == ON_LINE {
            return Labels::blank();
        }
        Labels::load::<TABLE, N>(&labels[self.label_row as usize * THREADS..], self.item_count())
    }
}

/// A range that needs no more splitting.
#[derive(Clone, Copy, DeviceType)]
pub struct Leaf<K: UnsignedInt> {
    pub start: usize,
    pub len: usize,
    /// How many levels have moved its items, which tells where they are.
    pub moves: u32,
    /// What it still needs: [`SORT`], [`KEEP`] or [`FILL`].
    pub task: u32,
    pub value: K,
}

pub const SORT: u32 = 0;
/// The items may stay in their order: they tie, or none of their ranks is wanted.
pub const KEEP: u32 = 1;
/// The items are stored nowhere, as they all equal the leaf's `value`.
pub const FILL: u32 = 2;
