//! The first step of a level: choosing each segment's bucket function from a sample.

use super::block_sort::BlockSort;
use super::hand::{Hand, me};
use super::line::Line;
use super::lists::{
    BUCKETS, Jobs, LABELS_PER_WORD, Lengths, MAX_LEVELS, ON_LINE, Segment, Split, Tile,
};
use super::windows::WINDOW;
use crate::mixing::mix;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::tuning::{MIN_SAMPLES, SAMPLES_PER_BUCKET};

/// A block for each segment aims at `goal` items a bucket: with a straight line if the sample is
/// evenly spread, and otherwise with a search among the sample's quantiles.
#[kernel(threads = THREADS, min_blocks = 2)]
pub fn choose_splits<K: UnsignedInt, const THREADS: usize, const N: usize>(
    keys: &[K],
    codec: Codec<K>,
    level: usize,
    goal: usize,
    seed: u64,
    segments: &[Segment],
    lengths: &mut [Lengths],
    splits: &mut [Split<K>],
    buckets: &mut [[usize; BUCKETS]],
    tiles: &mut [Tile],
) {
    let bins = shared::slice::<u32>(BlockSort::<K, THREADS>::BINS);
    let items = shared::slice::<K>(BlockSort::<K, THREADS>::ITEMS);
    let mut sorter = BlockSort::<K, THREADS>::new(bins, items);
    let mut jobs = Jobs::among(lengths[0].segments[level]);
    while let Some(id) = jobs.take() {
        let segment = segments[id];
        let wanted = segment.len.div_ceil(goal).min(BUCKETS);
        let samples = (wanted * SAMPLES_PER_BUCKET).clamp(MIN_SAMPLES, THREADS * WINDOW);
        let stream = mix(seed ^ (segment.start * MAX_LEVELS + level) as u64);
        let hand = Hand::draw(samples, |i| {
            keys[segment.start + random_below(segment.len, stream.wrapping_add(i as u64))]
        });
        sorter.sort(&hand.ranked(codec), samples as u32);

        let sample = &sorter.items[..samples];
        let searched = block::sync_or(has_dense_stretch::<K, THREADS>(sample));
        let split = &mut splits[id];
        if me() == 0 {
            split.start = segment.start;
            split.searched = searched as u32;
            split.line = Line::new(sample[0], sample[samples - 1], wanted);
        }
        if me() < BUCKETS {
            split.lowest[me()] = lowest_of_bucket(sample, wanted, me());
            buckets[id][me()] = 0;
        }
        let lengths = &mut lengths[0];
        let own = cut_into_tiles::<THREADS, N>(segment, id as u32, searched, level, lengths, tiles);
        if me() == 0 {
            (split.first_tile, split.tiles) = own;
        }
    }
}

#[device]
fn random_below(bound: usize, counter: u64) -> usize {
    (mix(counter) as u128).wrapping_mul(bound as u128).wrapping_shr(64) as usize
}

/// Whether one of this thread's stretches of the sorted sample is denser than chance explains: `n`
/// neighbours should span their share of the whole range, give or take `1 / sqrt(n)` of that share.
#[device]
fn has_dense_stretch<K: UnsignedInt, const THREADS: usize>(sample: &[K]) -> bool {
    const DEVIATIONS: usize = 4;
    let ruler = Line::new(sample[0], sample[sample.len() - 1], BUCKETS);
    let mut dense = false;
    let mut root = 8;
    while root * root < sample.len() {
        let n = root * root;
        let first = me() * (sample.len() - n) / THREADS;
        let span = ruler.height(sample[first + n]) - ruler.height(sample[first]);
        dense |= span as usize * sample.len() < (n - DEVIATIONS * root) << 32;
        root *= 2;
    }
    dense
}

/// The least item that a search puts in `bucket`. A repeated quantile `x` becomes `x, x + 1`, which
/// gives that frequent value a bucket of its own.
#[device]
fn lowest_of_bucket<K: UnsignedInt>(sample: &[K], buckets: usize, bucket: usize) -> K {
    let quantile = |b: usize| match b {
        0 => K::ZERO,
        _ if b < buckets => sample[((b * sample.len()) as u32 / buckets as u32) as usize],
        _ => K::MAX,
    };
    let x = quantile(bucket);
    if bucket > 0 && x == quantile(bucket - 1) { x.saturating_add(K::ONE) } else { x }
}

/// Lists a segment's tiles in order, and gives the first and their number. The first is cut short so
/// that the rest start on a cache line.
#[device]
fn cut_into_tiles<const THREADS: usize, const N: usize>(
    segment: Segment,
    split: u32,
    searched: bool,
    level: usize,
    lengths: &mut Lengths,
    tiles: &mut [Tile],
) -> (u32, u32) {
    let claimed = shared::array::<u32, 2>();
    let (base, end) = (segment.start / 32 * 32, segment.start + segment.len);
    let count = (end - base).div_ceil(THREADS * N) as u32;
    if me() == 0 {
        let label_rows = (end - base).div_ceil(THREADS * LABELS_PER_WORD) as u32;
        claimed[0] = atomic::add(&mut lengths.tiles[level], count);
        claimed[1] = atomic::add(&mut lengths.label_rows[level], label_rows);
    }
    block::sync();
    let [first_tile, first_row] = *claimed;
    for i in (me() as u32..count).step_by(THREADS) {
        let aligned = base + i as usize * THREADS * N;
        let start = aligned.max(segment.start);
        let len = (end.min(aligned + THREADS * N) - start) as u16;
        let label_row =
            if searched { first_row + i * (N / LABELS_PER_WORD) as u32 } else { ON_LINE };
        tiles[(first_tile + i) as usize] = Tile::new(start, len, split, label_row);
    }
    (first_tile, count)
}
