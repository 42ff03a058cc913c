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

/// One thread's share, in registers: `items[i]` is number `i * THREADS + me()` of those dealt.
#[derive(Clone, Copy, DeviceType)]
pub struct Hand<K: UnsignedInt, const THREADS: usize, const N: usize> {
    pub items: [K; N],
    held: u32,
}

#[device]
impl<K: UnsignedInt, const THREADS: usize, const N: usize> Hand<K, THREADS, N> {
    /// Deals at most `THREADS * N` keys.
    pub fn deal(keys: &[K], codec: Codec<K>) -> Self {
        let reach = (keys.len() as u32).saturating_sub(me() as u32);
        // With this slice, whether the thread holds an item and the bounds check are one test.
        let mine = &keys[keys.len() - reach as usize..];
        Self::take(reach, codec, |offset| mine[offset])
    }

    /// Deals `key(0)` to `key(count - 1)`.
    pub fn draw(count: usize, codec: Codec<K>, key: impl Fn(usize) -> K) -> Self {
        Self::take((count as u32).saturating_sub(me() as u32), codec, |offset| key(me() + offset))
    }

    /// `reach` counts the keys from this thread's first to the end.
    fn take(reach: u32, codec: Codec<K>, key: impl Fn(usize) -> K) -> Self {
        let mut items = [K::ZERO; N];
        #[unroll]
        for i in 0..N {
            if i * THREADS < reach as usize {
                items[i] = key(i * THREADS);
            }
        }
        // A loop of its own, so that every load is under way before the first is waited for.
        if !codec.is_identity() {
            #[unroll]
            for i in 0..N {
                items[i] = codec.encode(items[i]);
            }
        }
        Self { items, held: reach.div_ceil(THREADS as u32) }
    }

    pub fn holds(&self, i: usize) -> bool {
        (i as u32) < self.held
    }

    pub fn for_each(&self, mut visit: impl FnMut(K)) {
        #[unroll]
        for i in 0..N {
            if !self.holds(i) {
                break;
            }
            visit(self.items[i]);
        }
    }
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

    /// Fills in a blank label.
    pub fn set(&mut self, i: usize, bucket: u8) {
        self.words[i / LABELS_PER_WORD] |= (bucket as u32) << (i % LABELS_PER_WORD * 8);
    }

    pub fn get(&self, i: usize) -> usize {
        (self.words[i / LABELS_PER_WORD] >> (i % LABELS_PER_WORD * 8)) as u8 as usize
    }
}
