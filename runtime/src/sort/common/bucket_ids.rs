//! The bucket that a scatter has found for each of a thread's items.

use super::codec::Codec;
use super::striped::Striped;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// The most buckets that a scatter moves items to.
pub const BUCKETS: usize = block::RADIX;
/// The most items that a thread holds of a tile.
pub const MAX_ITEMS: usize = 64;
pub const IDS_PER_WORD: usize = 4;

/// The buckets of a thread's items, packed to save registers.
#[derive(Clone, Copy, DeviceType)]
pub struct BucketIds {
    words: [u32; MAX_ITEMS / IDS_PER_WORD],
}

#[device]
impl BucketIds {
    pub fn zeros() -> Self {
        Self { words: [0; MAX_ITEMS / IDS_PER_WORD] }
    }

    /// The `bucket` of what a stable sort compares of each key, valid or not.
    pub fn of<K: UnsignedInt, const STRIDE: usize, const N: usize>(
        keys: &Striped<K, STRIDE, N>,
        codec: Codec<K>,
        bucket: impl Fn(K) -> u8,
    ) -> Self {
        let mut ids = Self::zeros();
        if codec.is_integer() {
            #[unroll]
            for i in 0..N {
                ids.set(i, bucket(codec.rank_of_integer(keys.items[i])));
            }
        } else {
            #[unroll]
            for i in 0..N {
                ids.set(i, bucket(codec.rank(keys.items[i])));
            }
        }
        ids
    }

    /// Gives the last bucket to all items but the first `count`.
    pub fn pad_after(&mut self, count: u32) {
        #[unroll]
        for word in 0..MAX_ITEMS / IDS_PER_WORD {
            let kept = (count as i32 - (word * IDS_PER_WORD) as i32).clamp(0, IDS_PER_WORD as i32);
            self.words[word] |= (u64::MAX << (u8::BITS * kept as u32)) as u32;
        }
    }

    /// It only sets bits, so the id must still be zero.
    pub fn set(&mut self, i: usize, bucket: u8) {
        self.words[i / IDS_PER_WORD] |= (bucket as u32) << (i % IDS_PER_WORD * 8);
    }

    pub fn get(&self, i: usize) -> usize {
        let (word, byte) = (self.words[i / IDS_PER_WORD], (i % IDS_PER_WORD) as u32);
        // With shifts, the compiler would unpack all ids at their first use, and spill them.
        // SAFETY: it touches only its registers.
        let id: u32 = unsafe {
            ptx!("prmt.b32 {out}, {word}, 0, {bytes};", word = word, bytes = 0x4440 | byte, else word >> (u8::BITS * byte) & 0xff)
        };
        id as u8 as usize
    }
}
