//! The last step of a level: moving keys and values to their buckets, in the order they have.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;
use crate::sort::sample::hand::{Hand, Labels, me};
use crate::sort::sample::line::Line;
use crate::sort::sample::lists::{BUCKETS, Jobs, Lengths, ON_LINE, Split, Tile};
use crate::sort::sample::runs::Runs;

/// The threads that are dealt neighbouring items: half a warp, so that a word has room for a bit for
/// each of them beside a place on the stage.
pub const TABLE: usize = 16;

/// For each bucket, a table's count of its items and then the place of the next.
type Cursors = [u32; BUCKETS];

pub const fn shared_bytes<K, V>(threads: usize, items_per_thread: usize) -> usize {
    threads * items_per_thread * super::widest::<K, V>() + threads / TABLE * size_of::<Cursors>()
}

/// A block for each tile groups its keys into one run for each bucket in shared memory and copies
/// the runs out, then takes its values the same way. Without `values`, they are the keys' positions
/// in their split.
#[kernel(threads = THREADS, min_blocks = 2)]
pub fn scatter_pairs<K: UnsignedInt, V: UnsignedInt, const THREADS: usize, const N: usize>(
    keys: &[K],
    values: &[V],
    codec: Codec<K>,
    level: usize,
    lengths: &[Lengths],
    splits: &[Split<K>],
    tiles: &[Tile],
    tile_counts: &[[u16; BUCKETS]],
    tile_starts: &[[usize; BUCKETS]],
    labels: &[u32],
    key_target: &mut [K],
    value_target: &mut [V],
) {
    let stage = shared::slice::<u64>(THREADS * N * const { super::widest::<K, V>() } / 8);
    let cursors = shared::slice::<Cursors>(THREADS / TABLE);
    let mut runs = Runs::<N>::in_shared_memory();
    let mut jobs = Jobs::among(lengths[0].tiles[level]);
    while let Some(id) = jobs.take() {
        // The small reads go first, so that they do not queue behind the items.
        let (tile, len) = (tiles[id], tiles[id].item_count());
        let split = &splits[tile.split as usize];
        let count = if me() < BUCKETS { tile_counts[id][me()] as u32 } else { 0 };
        let position = if count > 0 { tile_starts[id][me()] } else { 0 };
        let mut labelled = tile.saved_labels::<THREADS, TABLE, N>(labels);
        let hand = Hand::<K, TABLE, N>::deal(tile.of(keys));
        if tile.label_row == ON_LINE {
            labelled = labels_on_line(&hand, split.line, codec);
        }

        if (len as usize) < THREADS * N {
            labelled = padded(&hand, labelled);
        }
        let has_items = warp::any(hand.holds(0));

        count_at_table::<N>(labelled, has_items, &mut cursors[me() / TABLE]);
        let start = runs.lay_out(count, position);
        turn_counts_into_starts::<THREADS>(cursors, start);
        block::sync();
        let mut places = Places { words: [0; 16] };
        if has_items {
            places = stage_keys(&hand, labelled, &mut cursors[me() / TABLE], mem::cast_mut(stage));
        }

        let hand = if values.is_empty() {
            let first = tile.start() - split.start;
            hand.map(|i, _| V::cast_from(first + i))
        } else {
            Hand::<V, TABLE, N>::deal(tile.of(values))
        };
        block::sync();
        runs.copy_out(mem::cast(stage), len, key_target);
        block::sync();
        let staged = mem::cast_mut::<u64, V>(stage);
        if has_items {
            #[unroll]
            for i in 0..N {
                staged[places.get(i) % (THREADS * N)] = hand.items[i];
            }
        }
        block::sync();
        runs.copy_out(staged, len, value_target);
    }
}

#[device]
fn labels_on_line<K: UnsignedInt, const N: usize>(
    keys: &Hand<K, TABLE, N>,
    line: Line<K>,
    codec: Codec<K>,
) -> Labels {
    if codec.changes_bits() || codec.has_ties() {
        Labels::of(keys, |key| line.bucket(codec.rank(key)))
    } else {
        Labels::of(keys, |key| line.bucket(key))
    }
}

/// Puts the empty places of a hand in the last bucket. They are then staged after all the items.
#[device]
fn padded<K: UnsignedInt, const N: usize>(hand: &Hand<K, TABLE, N>, mut labels: Labels) -> Labels {
    #[unroll]
    for i in 0..N {
        if !hand.holds(i) {
            labels.set(i, u8::MAX);
        }
    }
    labels
}

#[device]
fn count_at_table<const N: usize>(labels: Labels, has_items: bool, counts: &mut Cursors) {
    #[unroll]
    for row in 0..BUCKETS / TABLE / 4 {
        mem::store(counts, (row * TABLE + me() % TABLE) * 4, [0; 4]);
    }
    warp::sync();
    if has_items {
        #[unroll]
        for i in 0..N {
            atomic::add(&mut counts[labels.get(i)], 1);
        }
    }
}

/// Shares out the run of this thread's bucket, which is at `start`, among the tables.
#[device]
fn turn_counts_into_starts<const THREADS: usize>(cursors: &mut [Cursors], mut start: u32) {
    if me() < BUCKETS {
        #[unroll]
        for table in 0..THREADS / TABLE {
            start += mem::replace(&mut cursors[table][me()], start);
        }
    }
}

/// Puts a table's keys on the stage, one from each thread at a time, and gives their places.
///
/// The threads find who else has their bucket by each setting a bit in the high half of its cursor.
/// That is faster than votes on the bucket's bits, and much faster than [`warp::match_any`].
#[device]
fn stage_keys<K: UnsignedInt, const N: usize>(
    hand: &Hand<K, TABLE, N>,
    labels: Labels,
    cursors: &mut Cursors,
    stage: &mut [K],
) -> Places {
    let own_bit = 1u32 << (16 + me() % TABLE);
    let earlier_bits = own_bit - (1 << 16);
    let mut places = Places { words: [0; 16] };
    #[unroll]
    for i in 0..N {
        let cursor = &mut cursors[labels.get(i)];
        atomic::or(cursor, own_bit);
        warp::sync();
        let seen = *cursor;
        let place = (seen & 0xffff) + (seen & earlier_bits).count_ones();
        warp::sync();
        let is_last = seen >> 1 < own_bit;
        if is_last {
            *cursor = place + 1;
        }
        warp::sync();
        stage[place as usize % stage.len()] = hand.items[i];
        places.set(i, place);
    }
    places
}

/// Where the items of a hand of up to 32 are staged, packed to save registers.
#[derive(Clone, Copy, DeviceType)]
struct Places {
    words: [u32; 16],
}

#[device]
impl Places {
    fn set(&mut self, i: usize, place: u32) {
        self.words[i / 2] |= place << (i % 2 * 16);
    }

    fn get(&self, i: usize) -> usize {
        (self.words[i / 2] >> (i % 2 * 16)) as u16 as usize
    }
}
