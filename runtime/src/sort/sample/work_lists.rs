//! The lists in device memory through which each kernel gives work to the next.

use warpsmith_macros::Arguments;

use super::classify::{BUCKETS, LinearClassifier, equality_key};
use super::leaf::{Leaf, Oversized};
use super::level::MAX_LEVELS;
use super::partition::Tile;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// A multiple of the items in a cache line.
pub const ALIGNMENT: usize = 32;

#[derive(DeviceType, Arguments)]
pub struct WorkLists<'a, K: UnsignedInt> {
    /// It has one element.
    pub counters: &'a mut [Counters],
    pub subproblems: &'a mut [Bucket],
    /// One for each subproblem of the current level.
    pub partitions: &'a mut [Partition<K>],
    /// Likewise. A bucket's cursor starts where its [`Region`] does, and each tile adds its count,
    /// whether those items fit or not.
    pub cursors: &'a mut [[usize; BUCKETS]],
    pub tiles: &'a mut [Tile],
    pub leaves: &'a mut [Leaf<K>],
    /// Ragged segments that a [small block](super::tuning::SMALL_BLOCK) can sort.
    pub small_leaves: &'a mut [Leaf<K>],
    /// Each has the index of its first part among the leaves.
    pub oversized: &'a mut [Oversized],
}

#[device]
impl<K: UnsignedInt> WorkLists<'_, K> {
    pub fn push_subproblem(&mut self, bucket: Bucket, depth: usize) {
        let id = atomic::add(&mut self.counters[0].subproblems[depth], 1);
        self.subproblems[id as usize] = bucket;
    }
}

/// The lengths of the lists. Each level has its own, so that none needs resetting. 32 bits are enough
/// for 2^40 items.
#[derive(Clone, Copy, DeviceType)]
pub struct Counters {
    pub subproblems: [u32; MAX_LEVELS],
    /// For each level and [`Pass`](super::level::Pass).
    pub tiles: [[u32; 2]; MAX_LEVELS],
    /// How many of those tiles a stable scatter has claimed.
    pub claimed_tiles: [[u32; 2]; MAX_LEVELS],
    pub leaves: u32,
    pub small_leaves: u32,
}

#[device]
impl Counters {
    /// For a root level, whose subproblems are none or one.
    pub fn of_root(count: u32) -> Self {
        let (mut subproblems, zeros) = ([0; MAX_LEVELS], [[0; 2]; MAX_LEVELS]);
        subproblems[0] = count;
        Self { subproblems, tiles: zeros, claimed_tiles: zeros, leaves: 0, small_leaves: 0 }
    }
}

/// A range of the result, which has as much space in an alternate buffer. A segment counts as one too.
#[derive(Clone, Copy, DeviceType)]
pub struct Bucket {
    pub start: usize,
    pub len: usize,
    pub alternate_start: usize,
    /// Whether the input is one segment, and every sample on the way to this bucket was uniform. Its
    /// own buckets then vary so little that they can aim nearer to a leaf's capacity.
    pub is_uniform: bool,
}

/// How a subproblem of the current level is partitioned.
#[derive(Clone, Copy, DeviceType)]
pub struct Partition<K: UnsignedInt> {
    pub subproblem: Bucket,
    /// Where its tiles start in the list of the counting pass.
    pub first_tile: u32,
    /// Whether the `splitters` classify its items. Otherwise `linear` does.
    pub uses_tree: bool,
    pub linear: LinearClassifier<K>,
    /// An item belongs to the last bucket whose splitter is not above it.
    pub splitters: [K; BUCKETS],
    pub regions: [Region; BUCKETS],
}

#[device]
impl<K: UnsignedInt> Partition<K> {
    /// What all items of a bucket equal, if it is an equality bucket.
    pub fn equality_key(&self, bucket: usize) -> Option<K> {
        equality_key(self.uses_tree, bucket, |bucket| self.splitters[bucket])
    }
}

/// The part of a level's output that a bucket may fill. Its length is the bucket's capacity.
#[derive(Clone, Copy, DeviceType)]
pub struct Region {
    pub start: usize,
    pub end: usize,
}

impl Region {
    /// For a bucket whose items are only counted.
    pub const NONE: Self = Self { start: 0, end: 0 };
}

/// A grid-stride loop of blocks over the indices below `len`.
#[device]
pub fn for_each_of_block(len: u32, mut visit: impl FnMut(usize)) {
    // `step_by` would start with a division.
    #[unroll(1)]
    for iteration in 0..len {
        let id = block::idx().x + iteration * grid::dim().x;
        if id >= len {
            break;
        }
        visit(id as usize);
    }
}
