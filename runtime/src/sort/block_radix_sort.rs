//! Sorts a single short segment of 8- or 16-bit keys without values, in one block and one launch.

use super::common::codec::Codec;
use super::common::striped::{Striped, tid};
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;

const THREADS: usize = 512;
const ITEMS_PER_THREAD: usize = 14;
pub const MAX_LEN: usize = THREADS * ITEMS_PER_THREAD;
const COUNTERS: usize = block::RadixRank::<THREADS>::COUNTERS;

/// Keys that tie keep their order.
pub fn sort<K: UnsignedInt>(keys: &mut Slice<K>, codec: Codec<K>) -> Result<()> {
    let dev = &keys.device().clone();
    let bytes = (COUNTERS + MAX_LEN) * size_of::<u32>();
    block_radix_sort(codec, keys).launch(dev, Grid::new(1, THREADS).shared_bytes(bytes))
}

/// Each item has what is compared of a key above the key itself.
#[kernel(threads = THREADS)]
fn block_radix_sort<K: UnsignedInt>(codec: Codec<K>, keys: &mut [K]) {
    let counters = shared::slice::<u32>(COUNTERS);
    let items = shared::slice::<u32>(MAX_LEN);
    let mut ranker = block::RadixRank::<THREADS>::new(counters);
    let own = Striped::<K, THREADS, ITEMS_PER_THREAD>::load(keys)
        .map(|_, key| codec.rank(key).cast::<u32>() << K::BITS | key.cast::<u32>());
    #[unroll]
    for (i, item) in own.padded().into_iter().enumerate() {
        items[i * THREADS + tid()] = item;
    }
    block::sync();
    let rows = keys.len().div_ceil(THREADS) as u32;
    #[unroll(1)]
    for byte in 0..size_of::<K>() as u32 {
        let shift = K::BITS + u8::BITS * byte;
        ranker.sort_by_digit::<u32, ITEMS_PER_THREAD>(items, rows, |item| (item >> shift) as u8);
    }
    own.map(|position, _| K::cast_from(items[position])).store_valid(keys);
}
