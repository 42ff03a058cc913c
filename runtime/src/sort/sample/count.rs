//! The second step of a level: counting the items of each bucket.

use super::hand::{Hand, Labels, me};
use super::lists::{BUCKETS, Jobs, LABELS_PER_WORD, Lengths, ON_LINE, Split, Tile};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;

/// A block for each tile counts its items by bucket. It deals them as the scatter will.
#[kernel(threads = THREADS, min_blocks = 2)]
pub fn count_tiles<K: UnsignedInt, const THREADS: usize, const TABLE: usize, const N: usize>(
    keys: &[K],
    codec: Codec<K>,
    level: usize,
    lengths: &[Lengths],
    splits: &[Split<K>],
    tiles: &[Tile],
    buckets: &mut [[usize; BUCKETS]],
    tile_counts: &mut [[u16; BUCKETS]],
    labels: &mut [u32],
) {
    let counts = shared::array::<u32, BUCKETS>();
    let tree = shared::array::<K, BUCKETS>();
    let mut jobs = Jobs::among(lengths[0].tiles[level]);
    while let Some(id) = jobs.take() {
        let tile = tiles[id];
        let split = &splits[tile.split as usize];
        let line = split.line;
        let splitter = split.lowest[(me() as u8).reverse_bits() as usize];
        let hand = Hand::<K, TABLE, N>::deal(tile.of(keys)).ranked(codec);
        if me() < BUCKETS {
            counts[me()] = 0;
            tree[me()] = splitter;
        }
        block::sync();

        if tile.label_row == ON_LINE {
            hand.for_each(|_, item| {
                atomic::add(&mut counts[line.bucket(item) as usize], 1);
            });
        } else {
            search_and_count(&hand, tree, counts, &mut labels[tile.label_row as usize * THREADS..]);
        }
        block::sync();

        if me() < BUCKETS {
            let count = counts[me()];
            tile_counts[id][me()] = count as u16;
            if count > 0 {
                atomic::add(&mut buckets[tile.split as usize][me()], count as usize);
            }
        }
    }
}

/// Finds each item's bucket in the tree, counts it, and keeps it in `saved` for the scatter.
///
/// The tree holds the buckets' lowest items at their bit-reversed numbers. So the nodes of a depth
/// are neighbours, in different banks, and a path with a bit for each turn is a reversed bucket.
#[device]
fn search_and_count<K: UnsignedInt, const TABLE: usize, const N: usize>(
    hand: &Hand<K, TABLE, N>,
    tree: &[K; BUCKETS],
    counts: &mut [u32; BUCKETS],
    saved: &mut [u32],
) {
    let mut labels = Labels::blank();
    #[unroll]
    for word in 0..N / LABELS_PER_WORD {
        let first = word * LABELS_PER_WORD;
        if !hand.holds(first) {
            break;
        }
        // A word's searches go down together, so that each hides the others' waits.
        let mut paths = [0u32; LABELS_PER_WORD];
        #[unroll]
        for depth in 0..const { BUCKETS.ilog2() } {
            #[unroll]
            for i in 0..LABELS_PER_WORD {
                let right = paths[i] + (1 << depth);
                if tree[right as usize] <= hand.items[first + i] {
                    paths[i] = right;
                }
            }
        }
        #[unroll]
        for i in 0..LABELS_PER_WORD {
            let bucket = (paths[i].reverse_bits() >> 24) as u8;
            labels.set(first + i, bucket);
            if hand.holds(first + i) {
                atomic::add(&mut counts[bucket as usize], 1);
            }
        }
        saved[Labels::place::<TABLE, N>(word)] = labels.words[word];
    }
}
