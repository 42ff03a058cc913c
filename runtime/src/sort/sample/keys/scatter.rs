//! The unstable scatter. Atomics rank the items within a tile, and reserve the tile's space in each
//! bucket, so no block waits for another.

use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::{BUCKETS, BucketIds};
use crate::sort::common::codec::Codec;
use crate::sort::common::exchange::Exchange;
use crate::sort::common::guard::{Guard, GuardArgs};
use crate::sort::common::striped::{Striped, tid};
use crate::sort::sample::classify::{LinearClassifier, SplitterTree};
use crate::sort::sample::level::Pass;
use crate::sort::sample::partition::{Scatter, ScatterArgs};
use crate::sort::sample::tuning::{CONTENDED_SHARE, RESIDENT_TILE_BLOCKS};
use crate::sort::sample::work_lists::for_each_of_block;

/// One for each bucket, then an idle one for each lane.
const CURSORS: usize = BUCKETS + warp::SIZE as usize;
/// The cursor of a bucket that is only counted. It is so far beyond the tile that no item is staged.
const DISCARD: u32 = 1 << 30;

pub fn launch<K: UnsignedInt, const THREADS: usize, const N: usize>(
    scatter: ScatterArgs<K>,
    codec: Codec<K>,
    guard: Option<GuardArgs<K>>,
    input: &Slice<K>,
    output: &mut Slice<K>,
) -> Result<()> {
    let (dev, level) = (input.device(), scatter.level);
    let mut blocks = level.expected_tiles;
    if level.overallocates && scatter.pass == Pass::Exact {
        // This pass seldom has any work.
        blocks = blocks.min(RESIDENT_TILE_BLOCKS * dev.limits().multiprocessors as usize);
    }
    scatter_keys::<K, THREADS, N>(scatter, codec, guard, input, output)
        .launch(dev, Grid::new(blocks, THREADS).shared_bytes(THREADS * N * size_of::<K>()))
}

/// A block for each tile counts its items by bucket, and stores those that fit their bucket's region.
#[kernel(threads = THREADS, min_blocks = RESIDENT_TILE_BLOCKS, starts_early)]
fn scatter_keys<K: UnsignedInt, const THREADS: usize, const N: usize>(
    mut scatter: Scatter<'_, K>,
    codec: Codec<K>,
    mut guard: Option<Guard<'_, K>>,
    input: &[K],
    output: &mut [K],
) {
    let staged = shared::slice::<K>(THREADS * N);
    let mut staging = Staging::<K, THREADS, N>::new(staged, shared::array::<u32, CURSORS>());
    let (counts, mut tree) = (shared::array::<u32, BUCKETS>(), SplitterTree::in_shared_memory());
    let mut exchange = Exchange::<THREADS>::in_shared_memory();
    let (tiles, partitions) = (scatter.tiles, scatter.partitions);
    for_each_of_block(scatter.tile_count(), |id| {
        // Load. The small reads go first, so that they do not queue behind the keys.
        let tile = tiles[id];
        let partition = &partitions[tile.partition as usize];
        let (linear, node) = (partition.linear, SplitterTree::load_node(&partition.splitters));
        let region_end = partition.regions[tid() % BUCKETS].end;
        let keys = Striped::<K, THREADS, N>::load_unordered(tile.of(input));

        // Classify and count.
        if tid() < BUCKETS {
            counts[tid()] = 0;
        }
        tree.build(node);
        if let Some(guard) = &mut guard {
            let (first, mut varying) = (input[0], K::ZERO);
            keys.for_each(|_, key| varying |= key ^ first);
            if guard.shows_ties(varying) {
                // The input is still whole, and without subproblems no later kernel writes it.
                guard.abandon();
                atomic::store(&mut scatter.counters[0].subproblems[0], 0);
            }
        }
        let items = keys.encoded(codec);
        let count_in = |bucket: u8| _ = atomic::add(&mut counts[bucket as usize], 1);
        let ids = if tile.uses_tree() {
            tree.classify(&items, |items| items, count_in)
        } else {
            classify_linearly(&items, linear, count_in)
        };
        block::sync();

        // Reserve space in each bucket. Staging the items hides the latency of that atomic.
        let count = if tid() < BUCKETS { counts[tid()] } else { 0 };
        let destination = if count > 0 { scatter.advance_cursor(tile, count) } else { 0 };

        // Stage the items of the buckets that have a region.
        let has_region = region_end > 0;
        let (run, staged_len) = exchange.scan(if has_region { count } else { 0 });
        if staged_len == 0 {
            return;
        }
        let is_contended = count > scatter.level.tile_len as u32 / CONTENDED_SHARE;
        staging.stage(&items, ids, if has_region { run.start } else { DISCARD }, is_contended);

        // Store.
        exchange.set_destination(run, destination, destination + count as usize <= region_end);
        block::sync();
        exchange.store(staging.items, staged_len, output);
    });
}

/// Classifies a thread's items, and calls `count` with each valid one's bucket.
#[device]
fn classify_linearly<K: UnsignedInt, const THREADS: usize, const N: usize>(
    own: &Striped<K, THREADS, N>,
    linear: LinearClassifier<K>,
    mut count: impl FnMut(u8),
) -> BucketIds {
    let mut ids = BucketIds::zeros();
    let mut classify = |i: usize, item: K| {
        let bucket = linear.bucket(item);
        ids.set(i, bucket);
        count(bucket);
    };
    if own.is_full() {
        #[unroll]
        for i in 0..N {
            classify(i, own.items[i]);
        }
    } else {
        own.for_each(classify);
    }
    ids
}

/// A tile in shared memory, grouped by bucket.
#[derive(DeviceType)]
struct Staging<'a, K: UnsignedInt, const THREADS: usize, const N: usize> {
    items: &'a mut [K],
    /// Where the next item of each bucket goes.
    cursors: &'a mut [u32; CURSORS],
}

#[device]
impl<'a, K: UnsignedInt, const THREADS: usize, const N: usize> Staging<'a, K, THREADS, N> {
    fn new(items: &'a mut [K], cursors: &'a mut [u32; CURSORS]) -> Self {
        if tid() < CURSORS - BUCKETS {
            cursors[BUCKETS + tid()] = 0;
        }
        Self { items, cursors }
    }

    /// Stages the block's items. The run of this thread's bucket is at `start`, and `is_contended` if
    /// it has much of the tile. Passes a barrier first.
    fn stage(
        &mut self,
        own: &Striped<K, THREADS, N>,
        ids: BucketIds,
        start: u32,
        is_contended: bool,
    ) {
        if tid() < BUCKETS {
            self.cursors[tid()] = start;
        }
        if block::sync_or(is_contended) {
            self.stage_aggregated(own, ids);
        } else if own.is_full() {
            self.stage_full(own, ids);
        } else {
            own.for_each(|i, item| {
                let rank = atomic::add(&mut self.cursors[ids.get(i)], 1);
                self.put(rank, item);
            });
        }
    }

    /// Stages a few items at a time, so that their atomics overlap.
    fn stage_full(&mut self, own: &Striped<K, THREADS, N>, ids: BucketIds) {
        const BATCH: usize = 4;
        #[unroll]
        for batch in 0..N / BATCH {
            let mut ranks = [0; BATCH];
            #[unroll]
            for i in 0..BATCH {
                ranks[i] = atomic::add(&mut self.cursors[ids.get(batch * BATCH + i)], 1);
            }
            #[unroll]
            for i in 0..BATCH {
                self.put(ranks[i], own.items[batch * BATCH + i]);
            }
        }
    }

    /// Atomics on one address are serialised, so lane 0 makes one for all its peers: the lanes whose
    /// items share its bucket. Branches would keep the iterations from overlapping, so a lane with
    /// nothing to add uses an idle cursor.
    fn stage_aggregated(&mut self, own: &Striped<K, THREADS, N>, ids: BucketIds) {
        let lane = warp::lane();
        #[unroll]
        for i in 0..N {
            if i % 8 == 0 && !warp::any(own.is_valid(i)) {
                break;
            }
            let (bucket, is_valid) = (ids.get(i) as u32, own.is_valid(i));
            let is_peer = bucket == warp::shuffle(bucket, 0);
            let peers = warp::ballot(is_peer & is_valid);
            let adds = (lane == 0) | (is_valid & !is_peer);
            let cursor = if adds { bucket } else { BUCKETS as u32 + lane };
            let count = if lane == 0 { peers.count_ones() } else { 1 };
            let alone = atomic::add(&mut self.cursors[cursor as usize], count);
            let among_peers = warp::shuffle(alone, 0) + (peers & warp::lanes_below()).count_ones();
            let rank = if is_peer { among_peers } else { alone };
            self.put(if is_valid { rank } else { DISCARD }, own.items[i]);
        }
    }

    fn put(&mut self, rank: u32, item: K) {
        if rank < (THREADS * N) as u32 {
            self.items[rank as usize] = item;
        }
    }
}
