//! The last step of a level: moving the items to their buckets.

use super::hand::{Hand, Labels, me};
use super::line::Line;
use super::lists::{BUCKETS, Jobs, LABELS_PER_WORD, Lengths, ON_LINE, Split, Tile, UNMOVED};
use crate::collective::block::prefix_sum;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::tuning::LOPSIDED;

const CACHE_LINE_BYTES: usize = 128;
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
    let mut stage = Stage::<K, THREADS, N> {
        items,
        cursors: shared::array::<u32, CURSORS>(),
        runs: shared::array::<Run, BUCKETS>(),
        first_run_of_warp: shared::array::<u32, 32>(),
    };
    let mut jobs = Jobs::among(lengths[0].tiles[level]);
    while let Some(id) = jobs.take() {
        // The small reads go first, so that they do not queue behind the items.
        let tile = tiles[id];
        let count = if me() < BUCKETS { tile_counts[id][me()] as u32 } else { 0 };
        let mut claimed = 0;
        if count > 0 {
            claimed = atomic::add(&mut buckets[tile.split as usize][me()], count as usize);
        }
        let mut labelled = saved_labels::<THREADS, N>(tile, labels);
        let hand = Hand::<K, THREADS, N>::deal(tile.of(keys), codec);

        stage.lay_out_runs(count, claimed);
        if tile.label_row == ON_LINE {
            labelled = labels_on_line(&hand, splits[tile.split as usize].line);
        }
        let len = tile.item_count();
        if block::sync_or(count > len / LOPSIDED) || (len as usize) < THREADS * N {
            stage.fill_in_groups(&hand, labelled);
        } else {
            stage.fill(&hand, labelled);
        }
        block::sync();
        stage.copy_out(len, target);
    }
}

/// The buckets that the count found for this thread's items, if it searched.
#[device]
fn saved_labels<const THREADS: usize, const N: usize>(tile: Tile, saved: &[u32]) -> Labels {
    let mut labels = Labels::blank();
    if tile.label_row != ON_LINE {
        #[unroll]
        for word in 0..N / LABELS_PER_WORD {
            if ((word * LABELS_PER_WORD * THREADS + me()) as u32) < tile.item_count() {
                labels.words[word] = saved[(tile.label_row as usize + word) * THREADS + me()];
            }
        }
    }
    labels
}

#[device]
fn labels_on_line<K: UnsignedInt, const THREADS: usize, const N: usize>(
    hand: &Hand<K, THREADS, N>,
    line: Line<K>,
) -> Labels {
    let mut labels = Labels::blank();
    #[unroll]
    for i in 0..N {
        labels.set(i, line.bucket(hand.items[i]));
    }
    labels
}

/// The staged items of one bucket. They start where the run before ends.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
struct Run {
    end: u32,
    /// Zero if the items are left out.
    moves: u32,
    /// What to add, wrapping, to an item's place on the stage to get its place in the target.
    offset: usize,
}

/// A tile in shared memory, grouped by bucket. Each warp copies out an equal share of it.
#[derive(DeviceType)]
struct Stage<'a, K: UnsignedInt, const THREADS: usize, const N: usize> {
    items: &'a mut [K],
    /// Where the next item of each bucket goes.
    cursors: &'a mut [u32; CURSORS],
    /// Only those that are not empty.
    runs: &'a mut [Run; BUCKETS],
    first_run_of_warp: &'a mut [u32; 32],
}

#[device]
impl<K: UnsignedInt, const THREADS: usize, const N: usize> Stage<'_, K, THREADS, N> {
    /// Given the tile's `count` of this thread's bucket, makes its run. Passes a barrier before it
    /// writes, so the last tile may still be on its way out.
    fn lay_out_runs(&mut self, count: u32, position: usize) {
        // One scan numbers the items, in the low half of a word, and the runs, in the high half.
        let (before, _) = prefix_sum(count | (count.min(1) << 16));
        let (start, run) = (before & 0xffff, before >> 16);
        if me() < BUCKETS {
            self.cursors[me()] = start;
        }
        if count > 0 {
            let (end, share) = (start + count, warp::SIZE * N as u32);

            let (moves, offset) =
                ((position < UNMOVED) as u32, position.wrapping_sub(start as usize));
            self.runs[run as usize] = Run { end, moves, offset };
            for warp in start.div_ceil(share)..end.div_ceil(share) {
                self.first_run_of_warp[warp as usize] = run;
            }
        }
    }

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

    fn copy_out(&self, len: u32, target: &mut [K]) {
        let (warp, share) = (me() as u32 / warp::SIZE, warp::SIZE * N as u32);
        let mut from = warp * share;
        let end = len.min(from + share);
        let mut next = if from < end { self.first_run_of_warp[warp as usize] } else { 0 };
        while from < end {
            let run = self.runs[next as usize];
            let to = run.end.min(end);
            if run.moves != 0 {
                let position = run.offset.wrapping_add(from as usize);
                copy_aligned(
                    &self.items[from as usize..][..(to - from) as usize],
                    target,
                    position,
                );
            }
            from = to;
            next += 1;
        }
    }
}

/// The warp copies `run` to `target[position..]`, in stores that each stay within whole cache lines.
#[device]
fn copy_aligned<K: UnsignedInt>(run: &[K], target: &mut [K], position: usize) {
    let target = &mut target[position..][..run.len()];
    let into_line = position as u32 % (CACHE_LINE_BYTES / size_of::<K>()) as u32;
    let first = warp::lane() as i32 - into_line as i32;
    let left = run.len() as i32 - first;
    let mut copy = |step: i32| {
        let at = (first as isize + step as isize) as usize;
        // SAFETY: the slices are equally long. `step < left` keeps `at` below that length, and as
        // `first > -32`, only step 0 could make it negative. Checks here cost long sorts 1-4%.
        unsafe { *target.get_unchecked_mut(at) = *run.get_unchecked(at) };
    };
    // Most runs end within three rounds, whose loads then overlap.
    if first >= 0 && 0 < left {
        copy(0);
    }
    if 32 < left {
        copy(32);
    }
    if 64 < left {
        copy(64);
    }
    let mut step = 96;
    #[unroll(1)]
    while step < left {
        copy(step);
        step += 32;
    }
}
