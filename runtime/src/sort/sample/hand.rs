//! Items dealt round a block like cards, so that each warp reads whole cache lines.

use super::lists::LABELS_PER_WORD;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::codec::Codec;

/// This thread's place in its block.
#[device]
pub fn me() -> usize {
    thread::idx().x as usize
}

/// One thread's share, in registers: `items[i]` is number `first() + i * TABLE` of those dealt.
///
/// A *table* of threads gets `TABLE * N` neighbouring items. It is the whole block, or else part of a
/// warp.
#[derive(Clone, Copy, DeviceType)]
pub struct Hand<K: UnsignedInt, const TABLE: usize, const N: usize> {
    pub items: [K; N],
    held: u32,
}

#[device]
impl<K: UnsignedInt, const TABLE: usize, const N: usize> Hand<K, TABLE, N> {
    pub fn first() -> usize {
        place_among_tables::<TABLE>(N)
    }

    /// Deals at most `N` keys to each thread of the block.
    pub fn deal(keys: &[K]) -> Self {
        let reach = (keys.len() as u32).saturating_sub(Self::first() as u32);
        // With this slice, whether the thread holds an item and the bounds check are one test.
        let mine = &keys[keys.len() - reach as usize..];
        Self::take(reach, |offset| mine[offset])
    }

    /// Deals `key(0)` to `key(count - 1)`.
    pub fn draw(count: usize, key: impl Fn(usize) -> K) -> Self {
        let reach = (count as u32).saturating_sub(Self::first() as u32);
        Self::take(reach, |offset| key(Self::first() + offset))
    }

    /// `reach` counts the keys from this thread's first to the end.
    fn take(reach: u32, key: impl Fn(usize) -> K) -> Self {
        let mut items = [K::ZERO; N];
        #[unroll]
        for i in 0..N {
            if i * TABLE < reach as usize {
                items[i] = key(i * TABLE);
            }
        }
        Self { items, held: reach.div_ceil(TABLE as u32) }
    }

    /// Turns keys into items. As a step of its own, it lets every load get under way before the
    /// first is waited for.
    pub fn encoded(self, codec: Codec<K>) -> Self {
        if codec.changes_bits() { self.map(|_, key| codec.encode(key)) } else { self }
    }

    /// Turns keys into what a stable sort compares.
    pub fn ranked(self, codec: Codec<K>) -> Self {
        let items = self.encoded(codec);
        if codec.has_ties() { items.map(|_, item| codec.tie(item)) } else { items }
    }

    /// Gives `change` each place, held or not, with its number among those dealt.
    pub fn map<U: UnsignedInt>(&self, change: impl Fn(usize, K) -> U) -> Hand<U, TABLE, N> {
        let mut items = [U::ZERO; N];
        #[unroll]
        for i in 0..N {
            items[i] = change(Self::first() + i * TABLE, self.items[i]);
        }
        Hand { items, held: self.held }
    }

    pub fn holds(&self, i: usize) -> bool {
        (i as u32) < self.held
    }

    /// Visits the items that are held, each with its place in the hand.
    pub fn for_each(&self, mut visit: impl FnMut(usize, K)) {
        #[unroll]
        for i in 0..N {
            if !self.holds(i) {
                break;
            }
            visit(i, self.items[i]);
        }
    }

    /// Copies each place, held or not, to its number among those dealt.
    pub fn lay_down(&self, items: &mut [K]) {
        #[unroll]
        for i in 0..N {
            items[Self::first() + i * TABLE] = self.items[i];
        }
    }
}

/// This thread's first place in a list where each table has `rows` neighbouring rows.
#[device]
fn place_among_tables<const TABLE: usize>(rows: usize) -> usize {
    if TABLE <= warp::SIZE as usize { me() / TABLE * TABLE * rows + me() % TABLE } else { me() }
}

/// The buckets of a hand of up to 32 items, packed to save registers.
#[derive(Clone, Copy, DeviceType)]
pub struct Labels {
    pub words: [u32; 32 / LABELS_PER_WORD],
}

#[device]
impl Labels {
    pub fn blank() -> Self {
        Self { words: [0; 32 / LABELS_PER_WORD] }
    }

    /// The bucket of each place of a hand.
    pub fn of<K: UnsignedInt, const TABLE: usize, const N: usize>(
        hand: &Hand<K, TABLE, N>,
        bucket: impl Fn(K) -> u8,
    ) -> Self {
        let mut labels = Self::blank();
        #[unroll]
        for i in 0..N {
            labels.set(i, bucket(hand.items[i]));
        }
        labels
    }

    /// Where this thread keeps a word of its labels, among those of a tile.
    pub fn place<const TABLE: usize, const N: usize>(word: usize) -> usize {
        place_among_tables::<TABLE>(N / LABELS_PER_WORD) + word * TABLE
    }

    /// Reads what was kept for a tile of `len` items.
    pub fn load<const TABLE: usize, const N: usize>(saved: &[u32], len: u32) -> Self {
        let mut labels = Self::blank();
        #[unroll]
        for word in 0..N / LABELS_PER_WORD {
            if ((place_among_tables::<TABLE>(N) + word * LABELS_PER_WORD * TABLE) as u32) < len {
                labels.words[word] = saved[Self::place::<TABLE, N>(word)];
            }
        }
        labels
    }

    /// Sets bits in a label, which must be blank unless they are all of them.
    pub fn set(&mut self, i: usize, bucket: u8) {
        self.words[i / LABELS_PER_WORD] |= (bucket as u32) << (i % LABELS_PER_WORD * 8);
    }

    pub fn get(&self, i: usize) -> usize {
        (self.words[i / LABELS_PER_WORD] >> (i % LABELS_PER_WORD * 8)) as u8 as usize
    }
}
