//! The work lists, and the launches that every level starts with.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::block_sort::BlockSort;
use super::lists::{BUCKETS, Leaf, Lengths, Segment, Split, Tile};
use super::place::{self, Wanted};
use super::plan::{Level, Plan};
use super::{choose, count};
use crate::num::UnsignedInt;
use crate::sort::codec::Codec;
use crate::sort::lanes::Lanes;
use crate::{Buffer, Device, Grid, Result, Slice};

/// Decides where items go, and leaves moving them to its owner. [`lists`](super::lists) describes
/// its memory.
pub struct Splitter<'a, K: UnsignedInt> {
    plan: &'a Plan,
    wanted: Wanted,
    seed: u64,
    pub lengths: Buffer<Lengths>,
    pub segments: Buffer<Segment>,
    pub splits: Buffer<Split<K>>,
    pub buckets: Buffer<[usize; BUCKETS]>,
    pub tiles: Buffer<Tile>,
    pub tile_counts: Buffer<[u16; BUCKETS]>,
    pub labels: Buffer<u32>,
    pub leaves: Buffer<Leaf<K>>,
}

impl<'a, K: UnsignedInt> Splitter<'a, K> {
    /// Makes the lists, with the lanes filed in them.
    pub fn new(dev: &Device, plan: &'a Plan, lanes: Lanes, ranks: Range<usize>) -> Result<Self> {
        let room = plan.capacities();
        let none = dev.uninit(0)?;
        let (offsets, longest) = lanes.arguments(&none);
        let mut this = Self {
            plan,
            wanted: Wanted { lane_len: longest, start: ranks.start, end: ranks.end },
            // An input built against a known seed could force the last resort.
            seed: RandomState::new().hash_one(()),
            lengths: dev.zeros(1)?,
            segments: dev.uninit(room.segments)?,
            splits: dev.uninit(room.segments)?,
            buckets: dev.uninit(room.segments)?,
            tiles: dev.uninit(room.tiles)?,
            tile_counts: dev.uninit(room.tiles)?,
            labels: dev.uninit(room.labels)?,
            leaves: dev.uninit(room.leaves)?,
        };
        let (Self { lengths, segments, leaves, .. }, count) = (&mut this, lanes.count());
        place::file_lanes(offsets, longest, count, plan.leaf_limit(0), lengths, segments, leaves)
            .launch(dev, count)?;
        Ok(this)
    }

    /// Chooses, counts and places a level's buckets. Only a stable scatter deals to smaller tables
    /// than the block.
    pub fn split<const THREADS: usize, const TABLE: usize, const N: usize>(
        &mut self,
        level: Level,
        keys: &Slice<K>,
        codec: Codec<K>,
    ) -> Result<()> {
        let Self { lengths, segments, splits, buckets, tiles, tile_counts, labels, leaves, .. } =
            self;
        let (dev, Level { number, goal, .. }) = (keys.device(), level);
        let sorters =
            Grid::new(level.segments, THREADS).shared_bytes(BlockSort::<K, THREADS>::SHARED_BYTES);
        choose::choose_splits::<K, THREADS, N>(
            keys, codec, number, goal, self.seed, segments, lengths, splits, buckets, tiles,
        )
        .launch(dev, sorters)?;
        count::count_tiles::<K, THREADS, TABLE, N>(
            keys,
            codec,
            number,
            lengths,
            splits,
            tiles,
            buckets,
            tile_counts,
            labels,
        )
        .launch(dev, Grid::new(level.tiles, THREADS))?;
        let (limit, stable) = (self.plan.leaf_limit(number + 1), TABLE < THREADS);
        place::place_buckets(
            number,
            limit,
            self.wanted,
            stable,
            splits,
            buckets,
            lengths,
            segments,
            leaves,
        )
        .launch(dev, Grid::new(level.segments, BUCKETS))
    }
}
