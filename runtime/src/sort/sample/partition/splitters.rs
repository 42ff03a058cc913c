//! The first step of a level: a sample gives each subproblem its classifier and its buckets' capacities.

use warpsmith_macros::Arguments;

use super::sampling::Sampler;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::{BUCKETS, LinearClassifier, equality_key};
use crate::sort::sample::leaf::{BlockSort, LeafItems};
use crate::sort::sample::level::{Level, OVERALLOCATION, Pass};
use crate::sort::sample::tuning::LEAF_ITEMS;
use crate::sort::sample::work_lists::{
    ALIGNMENT, Bucket, Counters, Region, WorkLists, for_each_of_block,
};

/// A block for each subproblem samples it, and writes its partition and its tiles.
///
/// All blocks help to zero the `tile_status` of a stable scatter, which saves a launch. A root that is
/// not due gets no tiles, so no later kernel has any work.
#[kernel(threads = THREADS, min_blocks = 1024 / THREADS, starts_early)]
pub fn select_splitters<K: UnsignedInt, const THREADS: usize>(
    level: Level,
    source: SampleSource<'_, K>,
    mut lists: WorkLists<'_, K>,
    is_due: Option<&[u32]>,
    tile_status: Option<&mut [[u64; 2]]>,
) {
    let counters = shared::slice::<u32>(BlockSort::<K, THREADS>::COUNTERS);
    let items = shared::slice::<K>(BlockSort::<K, THREADS>::ITEMS);
    let mut sorter = BlockSort::<K, THREADS>::new(counters, items);
    let roots = is_due.map_or(1, |is_due| is_due[0]);
    if level.is_root && thread::global_id() == 0 {
        lists.counters[0] = Counters::of_root(roots);
    }
    let count = if level.is_root { roots } else { lists.counters[0].subproblems[level.depth] };
    if let Some(words) = tile_status
        && count > 0
    {
        zero(words);
    }
    let root = Bucket { start: 0, len: source.keys.len(), alternate_start: 0, is_uniform: true };
    for_each_of_block(count, |id| {
        let subproblem = if level.is_root { root } else { lists.subproblems[id] };
        let len = source.sort_sample(level, subproblem, id, &mut sorter);
        let sample = Sample::analyse::<THREADS>(&sorter.items[..len], level, subproblem);
        if tid() < BUCKETS {
            let (splitter, region) = sample.bucket(tid(), level, subproblem);
            let partition = &mut lists.partitions[id];
            (partition.splitters[tid()], partition.regions[tid()]) = (splitter, region);
            lists.cursors[id][tid()] = region.start;
        }
        let first_tile =
            lists.push_tiles::<THREADS>(level, Pass::Counting, subproblem, id, sample.is_skewed);
        if tid() == 0 {
            let partition = &mut lists.partitions[id];
            (partition.subproblem, partition.first_tile) = (subproblem, first_tile);
            (partition.uses_tree, partition.linear) = (sample.is_skewed, sample.linear());
        }
    });
}

/// Zeroes `words` with the whole grid. The last blocks go first, as they are the least likely to have a
/// subproblem.
#[device]
fn zero(words: &mut [[u64; 2]]) {
    let mut i = thread::global_count() - 1 - thread::global_id();
    while i < words.len() {
        mem::store(&mut words[i], 0, [0; 2]);
        i += thread::global_count();
    }
}

/// Where the samples come from.
#[derive(Clone, Copy, DeviceType, Arguments)]
pub struct SampleSource<'a, K: UnsignedInt> {
    /// The level's input.
    pub keys: &'a [K],
    pub codec: Codec<K>,
    pub seed: u64,
    /// The root's sample, if the whole device has sorted it.
    pub presorted: Option<&'a [K]>,
}

#[device]
impl<K: UnsignedInt> SampleSource<'_, K> {
    /// Leaves a sorted sample of subproblem `id` in the `sorter`, and gives its length. Ends with a
    /// barrier.
    fn sort_sample<const THREADS: usize>(
        self,
        level: Level,
        subproblem: Bucket,
        id: usize,
        sorter: &mut BlockSort<K, THREADS>,
    ) -> usize {
        let count = level.target_for(subproblem.len).samples(
            subproblem.len,
            subproblem.is_uniform,
            THREADS * LEAF_ITEMS,
        );
        if let Some(sample) = self.presorted {
            LeafItems::<K, THREADS>::load(sample).store(sorter.items);
            block::sync();
        } else {
            let sampler = Sampler { count, seed: self.seed ^ (id * THREADS) as u64 };
            let keys = &self.keys[level.input_start(subproblem)..][..subproblem.len];
            sorter.sort(&sampler.load(keys, 0).comparable(self.codec), count as u32);
        }
        count
    }
}

/// A sorted sample, and what it says about its subproblem.
#[derive(Clone, Copy, DeviceType)]
struct Sample<'a, K: UnsignedInt> {
    items: &'a [K],
    /// Whether it needs a splitter tree, as a linear classifier would make unequal buckets.
    is_skewed: bool,
    buckets: usize,
}

#[device]
impl<'a, K: UnsignedInt> Sample<'a, K> {
    /// Passes a barrier.
    fn analyse<const THREADS: usize>(items: &'a [K], level: Level, subproblem: Bucket) -> Self {
        let is_skewed = block::sync_or(has_dense_interval::<K, THREADS>(items));
        let buckets = level
            .target_for(subproblem.len)
            .buckets(subproblem.len, subproblem.is_uniform && !is_skewed);
        Self { items, is_skewed, buckets }
    }

    fn linear(self) -> LinearClassifier<K> {
        LinearClassifier::new(self.items[0], self.items[self.items.len() - 1], self.buckets)
    }

    /// A bucket's splitter, and its region for the counting pass.
    fn bucket(self, bucket: usize, level: Level, subproblem: Bucket) -> (K, Region) {
        let splitter = self.splitter(bucket);
        let key = equality_key(self.is_skewed, bucket, |bucket| self.splitter(bucket));
        if !(level.overallocates && level.moves(key.is_some())) {
            return (splitter, Region::NONE);
        }
        let (base, per_sample) =
            (level.alternate_start(subproblem), subproblem.len / self.items.len());
        let start = |bucket| base + per_sample * self.region_start(bucket);
        (
            splitter,
            Region { start: start(bucket).next_multiple_of(ALIGNMENT), end: start(bucket + 1) },
        )
    }

    /// The least item that the tree puts in `bucket`. A repeated quantile `x` becomes the splitters `x`
    /// and `x + 1`, which gives that frequent key an equality bucket.
    fn splitter(self, bucket: usize) -> K {
        let quantile = |bucket: usize| match bucket {
            0 => K::ZERO,
            _ if bucket < self.buckets => self.items[self.quantile_index(bucket)],
            _ => K::MAX,
        };
        let x = quantile(bucket);
        if bucket > 0 && x == quantile(bucket - 1) { x.saturating_add(K::ONE) } else { x }
    }

    /// Where a bucket's region starts, counted in samples.
    ///
    /// The regions have twice the sample's length in all. Under a tree, each gets the samples in its
    /// bucket, and a share of the other half for each quantile that the bucket spans.
    fn region_start(self, bucket: usize) -> usize {
        let (len, buckets) = (self.items.len() as u32, self.buckets as u32);
        if !self.is_skewed || bucket == BUCKETS {
            return OVERALLOCATION * self.quantile_index(bucket.min(self.buckets));
        }
        let splitter = self.splitter(bucket);
        let samples_before = self.items.partition_point(|&item| item < splitter) as u32;
        // Of the buckets with the same splitter, only the last gets any items.
        let quantiles_before = (samples_before * buckets).div_ceil(len);
        let shares = if splitter == K::MAX {
            quantiles_before
        } else {
            quantiles_before.saturating_sub(1).max(bucket as u32)
        };
        // One more share is for `K::MAX`, which the tree puts in the very last bucket.
        (samples_before + shares * len / (buckets + 1)) as usize
    }

    fn quantile_index(self, bucket: usize) -> usize {
        ((bucket * self.items.len()) as u32 / self.buckets as u32) as usize
    }
}

/// The test for uniformity: whether one of this thread's intervals of a sorted sample is denser than
/// chance explains. `n` consecutive items should span their share of the whole range, with a standard
/// deviation of `1 / sqrt(n)` of that share.
#[device]
fn has_dense_interval<K: UnsignedInt, const THREADS: usize>(items: &[K]) -> bool {
    const DEVIATIONS: usize = 4;
    let len = items.len();
    let linear = LinearClassifier::new(items[0], items[len - 1], BUCKETS);
    let mut is_dense = false;
    let mut root = 8;
    while root * root < len {
        let n = root * root;
        let first = tid() * (len - n) / THREADS;
        let span = linear.interpolate(items[first + n]) - linear.interpolate(items[first]);
        is_dense |= span as usize * len < (n - DEVIATIONS * root) << 32;
        root *= 2;
    }
    is_dense
}
