//! The steps of a level that keys and pairs have in common: all but the scatter.

mod enqueue;
pub(super) mod sampling;
mod splitters;
mod tiles;

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

pub use tiles::{Scatter, ScatterArgs, Tile};

use self::enqueue::{WantedRanks, enqueue_buckets, enqueue_segments};
use self::sampling::Sampler;
use self::splitters::{SampleSourceArgs, select_splitters};
use super::classify::BUCKETS;
use super::leaf::{Batch, BlockSort, Leaf, LeavesArgs, Oversized};
use super::level::{Level, Pass};
use super::plan::Plan;
use super::tuning::{
    DEVICE_SAMPLING_LEN, LEAF_ITEMS, NARROW_BLOCK, SMALL_LEAF_LEN, STRIDING_LEAF_BLOCKS,
};
use super::work_lists::{Bucket, Counters, Partition, WorkListsArgs};
use crate::host::{Arena, Suballocation};
use crate::num::UnsignedInt;
use crate::sort::common::codec::Codec;
use crate::sort::common::segments::Segments;
use crate::{Device, Grid, Launch, Result, Slice};

/// Owns the [work lists](super::work_lists::WorkLists), and launches the kernels that fill them.
pub struct Partitioner<'a, K: UnsignedInt> {
    plan: &'a Plan,
    segments: Segments<'a>,
    /// If the whole device sorts the root's sample: that sample in sorted runs, and fully sorted.
    root_sample: Option<[Suballocation<K>; 2]>,
    /// Without lists, the leaves are the segments, which are equally long.
    has_lists: bool,
    counters: Suballocation<Counters>,
    subproblems: Suballocation<Bucket>,
    partitions: Suballocation<Partition<K>>,
    cursors: Suballocation<[usize; BUCKETS]>,
    tiles: Suballocation<Tile>,
    leaves: Suballocation<Leaf<K>>,
    small_leaves: Suballocation<Leaf<K>>,
    oversized: Suballocation<Oversized>,
}

impl<'a, K: UnsignedInt> Partitioner<'a, K> {
    pub fn new(scratch: &mut Arena, plan: &'a Plan, segments: Segments<'a>) -> Self {
        let (most, len) = (plan.capacities(), segments.longest());
        let has_lists = plan.has_levels() || plan.is_ragged;
        let root_sample = plan.root().filter(|_| len > DEVICE_SAMPLING_LEN).map(|root| {
            let samples = root.target.samples(len, true, plan.leaf_capacity());
            [scratch.take(samples), scratch.take(samples)]
        });
        Self {
            plan,
            segments,
            root_sample,
            has_lists,
            counters: scratch.take(has_lists.into()),
            subproblems: scratch.take(most.subproblems),
            partitions: scratch.take(most.subproblems),
            cursors: scratch.take(most.subproblems),
            tiles: scratch.take(most.tiles),
            leaves: scratch.take(if has_lists { most.leaves } else { 0 }),
            small_leaves: scratch.take(most.small_leaves),
            oversized: scratch.take(if plan.has_levels() { most.leaves } else { 0 }),
        }
    }

    /// Loads the kernels that its levels launch.
    pub fn prepare<const THREADS: usize>(&mut self, keys: &Slice<K>) -> Result<()> {
        if let Some([runs, sorted]) = &mut self.root_sample {
            Sampler::prepare::<K, THREADS>(runs, sorted)?;
        }
        let wanted = WantedRanks { segment_len: 0, start: 0, end: 0 };
        self.plan.levels().try_for_each(|level| {
            let source =
                SampleSourceArgs { keys, codec: Codec::identity(), seed: 0, presorted: None };
            self.selection::<THREADS>(level, source, None, None).0.prepare(keys.device())?;
            enqueue_buckets(level, wanted, self.lists()).prepare(keys.device())
        })
    }

    /// Starts the lists with the segments. A root level does that itself, which saves two launches. Unless
    /// the sort `is_due`, they stay empty.
    pub fn enqueue_segments(&mut self, is_due: Option<&Slice<u32>>) -> Result<()> {
        if !self.has_lists || self.plan.root().is_some() {
            return Ok(());
        }
        let (dev, segments) = (&self.device(), self.segments);
        self.counters.clear()?;
        enqueue_segments(segments.map(), self.plan.leaf_capacity(), is_due, self.lists())
            .launch(dev, segments.count())
    }

    /// Gives each subproblem of a level its classifier, its buckets' capacities and its tiles. It also
    /// zeroes the `tile_status` of a stable scatter. The radix sort says whether a root `is_due`.
    pub fn select_splitters<const THREADS: usize>(
        &mut self,
        level: Level,
        keys: &Slice<K>,
        codec: Codec<K>,
        is_due: Option<&Slice<u32>>,
        tile_status: Option<&mut Slice<[u64; 2]>>,
    ) -> Result<()> {
        // An input built against a known seed could force oversized leaves.
        let seed = RandomState::new().hash_one(());
        let mut root_sample = self.root_sample.take_if(|_| level.is_root);
        if let Some([runs, sorted]) = &mut root_sample {
            Sampler { count: sorted.len(), seed }
                .sort::<K, THREADS>(keys, codec, is_due, runs, sorted)?;
        }
        let presorted = root_sample.as_ref().map(|[_, sorted]| &**sorted);
        let source = SampleSourceArgs { keys, codec, seed, presorted };
        let (launch, grid) = self.selection::<THREADS>(level, source, is_due, tile_status);
        launch.launch(keys.device(), grid)
    }

    fn selection<'l, const THREADS: usize>(
        &'l mut self,
        level: Level,
        source: SampleSourceArgs<'l, K>,
        is_due: Option<&'l Slice<u32>>,
        tile_status: Option<&'l mut Slice<[u64; 2]>>,
    ) -> (Launch<'l>, Grid) {
        let multiprocessors = source.keys.device().limits().multiprocessors as usize;
        let zeroing_blocks = tile_status.as_ref().map_or(0, |words| words.len().div_ceil(THREADS));
        let blocks = level.expected_subproblems.max(zeroing_blocks.min(multiprocessors));
        // Many small samples are sorted sooner by more blocks at a time.
        let samples = level.target.samples(self.segments.longest(), false, usize::MAX);
        let is_narrow = level.expected_subproblems > 2 * multiprocessors
            && samples <= NARROW_BLOCK * LEAF_ITEMS;
        if is_narrow {
            (
                select_splitters::<K, NARROW_BLOCK>(
                    level,
                    source,
                    self.lists(),
                    is_due,
                    tile_status,
                ),
                BlockSort::<K, NARROW_BLOCK>::grid(blocks),
            )
        } else {
            (
                select_splitters::<K, THREADS>(level, source, self.lists(), is_due, tile_status),
                BlockSort::<K, THREADS>::grid(blocks),
            )
        }
    }

    /// Lists the buckets that the counting pass has counted. Only those with some of each segment's
    /// `ranks` will be sorted.
    pub fn enqueue_buckets(&mut self, level: Level, ranks: &Range<usize>) -> Result<()> {
        let (dev, segment_len) = (&self.device(), self.segments.longest());
        let wanted = WantedRanks { segment_len, start: ranks.start, end: ranks.end };
        enqueue_buckets(level, wanted, self.lists())
            .launch(dev, Grid::new(level.expected_subproblems, BUCKETS))
    }

    /// The work of a scatter.
    pub fn scatter(&mut self, level: Level, pass: Pass) -> ScatterArgs<'_, K> {
        let Self { counters, partitions, cursors, tiles, .. } = self;
        ScatterArgs { level, pass, counters, partitions, cursors, tiles }
    }

    /// The launches of the leaf sort.
    pub fn batches(&self) -> impl Iterator<Item = Batch> + Clone + use<K> {
        let (is_small, expected) =
            (self.segments.longest() <= SMALL_LEAF_LEN, self.plan.expected_leaves());
        [
            (Batch::Segments, !self.has_lists && !is_small),
            (Batch::SmallSegments, !self.has_lists && is_small),
            (Batch::Expected, self.has_lists && !is_small && expected > 0),
            (Batch::Rest, !is_small && self.leaves.len() > expected),
            (Batch::Small, !self.small_leaves.is_empty()),
        ]
        .into_iter()
        .filter_map(|(batch, is_needed)| is_needed.then_some(batch))
    }

    /// The work of one of those, and its blocks.
    pub fn leaves(&mut self, batch: Batch) -> (LeavesArgs<'_, K>, usize) {
        let expected = self.plan.expected_leaves();
        let striding = STRIDING_LEAF_BLOCKS * self.device().limits().multiprocessors as usize;
        let (list, blocks) = match batch {
            Batch::Segments | Batch::SmallSegments => (None, expected),
            Batch::Expected => (Some(&*self.leaves), expected),
            Batch::Rest => (Some(&*self.leaves), striding.min(self.leaves.len() - expected)),
            Batch::Small => {
                (Some(&*self.small_leaves), (4 * striding).min(self.small_leaves.len()))
            }
        };
        let (counters, oversized) = (&*self.counters, &mut *self.oversized);
        let (segment_len, expected) = (self.segments.longest(), expected as u32);
        (LeavesArgs { batch, list, segment_len, expected, counters, oversized }, blocks)
    }

    pub fn lists(&mut self) -> WorkListsArgs<'_, K> {
        WorkListsArgs {
            counters: &mut self.counters,
            subproblems: &mut self.subproblems,
            partitions: &mut self.partitions,
            cursors: &mut self.cursors,
            tiles: &mut self.tiles,
            leaves: &mut self.leaves,
            small_leaves: &mut self.small_leaves,
            oversized: &mut self.oversized,
        }
    }

    fn device(&self) -> Device {
        self.counters.device().clone()
    }
}
