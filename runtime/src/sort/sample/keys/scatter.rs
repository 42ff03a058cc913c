//! The last step of a level, for keys alone: moving the items to their buckets.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::sample::hand::{Hand, Labels, me};
use crate::sort::sample::lists::{BUCKETS, Jobs, Lengths, ON_LINE, Split, Tile};
use crate::sort::sample::runs::Runs;
use crate::sort::tuning::LOPSIDED;

/// One for each bucket, then an idle one for each lane.
const CURSORS: usize = BUCKETS + warp::SIZE as usize;

/// A block for each tile claims room in each bucket, groups its items into one run for each bucket
/// in shared memory, and copies the runs out. Items need not keep their order, so atomics will do.
#[kernel(threads = THREADS, min_blocks = 2)]
pub fn scatter_tiles<K: UnsignedInt, const THREADS: usize, const N: usize>(
    keys: &[K],
    codec: Codec<K>,
    level: usize,
    lengths: &[Lengths],
    splits: &[Split<K>],
    tiles: &[Tile],
    tile_counts: &[[u16; BUCKETS]],
    labels: &[u32],
    buckets: &mut [[usize; BUCKETS]],
    target: &mut [K],
) {
    let items = shared::slice::<K>(THREADS * N);
    let mut stage = Stage::<K, THREADS, N> { items, cursors: shared::array::<u32, CURSORS>() };
    if me() < CURSORS - BUCKETS {
        stage.cursors[BUCKETS + me()] = 0;
    }
    let mut runs = Runs::<N>::in_shared_memory();
    let mut jobs = Jobs::among(lengths[0].tiles[level]);
    while let Some(id) = jobs.take() {
        // The small reads go first, so that they do not queue behind the items.
        let tile = tiles[id];
        let count = if me() < BUCKETS { tile_counts[id][me()] as u32 } else { 0 };
        let mut claimed = 0;
        if count > 0 {
            claimed = atomic::add(&mut buckets[tile.split as usize][me()], count as usize);
        }
        let mut labelled = tile.saved_labels::<THREADS, THREADS, N>(labels);
        let hand = Hand::<K, THREADS, N>::deal(tile.of(keys)).encoded(codec);

        let start = runs.lay_out(count, claimed);
        if me() < BUCKETS {
            stage.cursors[me()] = start;
        }
        if tile.label_row == ON_LINE {
            let line = splits[tile.split as usize].line;
            labelled = Labels::of(&hand, |item| line.bucket(item));
        }
        let len = tile.item_count();
        if block::sync_or(count > len / LOPSIDED) || (len as usize) < THREADS * N {
            stage.fill_in_groups(&hand, labelled);
        } else {
            stage.fill(&hand, labelled);
        }
        block::sync();
        runs.copy_out(stage.items, len, target);
    }
}

/// A tile in shared memory, grouped by bucket.
#[derive(DeviceType)]
struct Stage<'a, K: UnsignedInt, const THREADS: usize, const N: usize> {
    items: &'a mut [K],
    /// Where the next item of each bucket goes.
    cursors: &'a mut [u32; CURSORS],
}

#[device]
impl<K: UnsignedInt, const THREADS: usize, const N: usize> Stage<'_, K, THREADS, N> {
    /// Stages a full tile, a few items at a time so that their atomics overlap.
    fn fill(&mut self, hand: &Hand<K, THREADS, N>, labels: Labels) {
        const BATCH: usize = 4;
        #[unroll]
        for batch in 0..N / BATCH {
            let mut places = [0; BATCH];
            #[unroll]
            for i in 0..BATCH {
                places[i] = atomic::add(&mut self.cursors[labels.get(batch * BATCH + i)], 1);
            }
            #[unroll]
            for i in 0..BATCH {
                self.items[places[i] as usize] = hand.items[batch * BATCH + i];
            }
        }
    }

    /// Stages any tile. Atomics on one address take turns, so the lanes that share the first lane's
    /// bucket let it claim their places too. There is no branch, which would keep the rounds from
    /// overlapping: a lane with nothing to claim adds to an idle cursor.
    fn fill_in_groups(&mut self, hand: &Hand<K, THREADS, N>, labels: Labels) {
        let lane = warp::lane();
        #[unroll]
        for i in 0..N {
            let (bucket, held) = (labels.get(i) as u32, hand.holds(i));
            let follows = bucket == warp::shuffle(bucket, 0);
            let group = warp::ballot(follows & held);
            let claims = (lane == 0) | (held & !follows);
            let cursor = if claims { bucket } else { BUCKETS as u32 + lane };
            let claim = if lane == 0 { group.count_ones() } else { 1 };
            let own = atomic::add(&mut self.cursors[cursor as usize], claim);
            let in_group = warp::shuffle(own, 0) + (group & warp::lanes_below()).count_ones();
            // The remainder changes nothing, but shows the compiler that no check is needed.
            let place = if follows { in_group } else { own } as usize % (THREADS * N);
            if held {
                self.items[place] = hand.items[i];
            }
        }
    }
}
