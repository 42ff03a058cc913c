//! The stable scatter of a tile, in the manner of Onesweep: the block [ranks](block::RadixRank) its
//! keys, and a decoupled look-back for each bucket finds how many the earlier tiles have.
//!
//! A block has a thread for each bucket. So few threads can each hold many items, and the long runs of
//! a large tile are what the memory takes quickly.

use super::bucket_ids::{BUCKETS, BucketIds, IDS_PER_WORD, MAX_ITEMS};
use super::striped::{Striped, tid};
use crate::Limits;
use crate::num::UnsignedInt;
use crate::prelude::*;

pub const THREADS: usize = BUCKETS;
/// Blocks that a multiprocessor should hold at once.
pub const RESIDENT_BLOCKS: usize = 2;
/// The length of a whole tile is a multiple of this.
pub const TILE_STEP: usize = THREADS * IDS_PER_WORD;
/// With shorter tiles, the look-back costs more than the idle multiprocessors.
const MIN_TILE_LEN: usize = 2048;
/// The most static shared memory that a scattering kernel has.
const STATIC_SHARED_BYTES: usize = 8 << 10;

pub const COUNTERS: usize = block::RadixRank::<THREADS>::COUNTERS;

/// The look-back's status of one tile, or half of it if that is [wide](is_wide).
pub type StatusRow = [u32; BUCKETS];
/// A thread's keys or values of a tile.
pub type Items<T, const N: usize> = Striped<T, { warp::SIZE as usize }, N>;

/// The type of a status word, and of an index of the keys.
pub trait Count: UnsignedInt + atomic::Atomic {}
impl Count for u32 {}
impl Count for u64 {}

/// Whether the [`Count`] of a segment of this length is a `u64`.
pub fn is_wide(len: usize) -> bool {
    len >= 1 << 30
}

/// The most items that a thread can hold in so many `registers`, if a key and its value take `bytes`.
pub const fn items_per_thread(registers: usize, bytes: usize) -> usize {
    let items = registers / bytes.div_ceil(size_of::<u32>());
    if items > MAX_ITEMS { MAX_ITEMS } else { items / IDS_PER_WORD * IDS_PER_WORD }
}

/// The longest tile of items of this size, with at most `n` for each thread, that a device has room for.
pub fn longest_tile(n: usize, item_bytes: usize, limits: &Limits) -> usize {
    let room =
        limits.shared_bytes_per_block.saturating_sub(STATIC_SHARED_BYTES + shared_bytes(0, 0));
    (room / item_bytes / TILE_STEP * TILE_STEP).clamp(TILE_STEP, THREADS * n)
}

/// The blocks that the device holds at once.
pub fn wave(limits: &Limits) -> usize {
    RESIDENT_BLOCKS * limits.multiprocessors as usize
}

/// The length, up to `longest`, that cuts `len` items into whole waves of tiles.
pub fn balanced_tile(len: usize, longest: usize, limits: &Limits) -> usize {
    let tiles = len.div_ceil(longest).next_multiple_of(wave(limits));
    len.div_ceil(tiles).max(MIN_TILE_LEN).next_multiple_of(TILE_STEP).min(longest)
}

/// Persistent blocks for this many tiles.
pub fn grid(tiles: usize, tile_len: usize, item_bytes: usize, limits: &Limits) -> Grid {
    Grid::new(tiles.min(wave(limits)), THREADS).shared_bytes(shared_bytes(tile_len, item_bytes))
}

fn shared_bytes(tile_len: usize, item_bytes: usize) -> usize {
    COUNTERS * size_of::<u32>() + tile_len * item_bytes
}

/// The rows that each warp takes of a tile of `len` items.
#[device]
pub fn rows_of(len: u32) -> u32 {
    len.div_ceil(TILE_STEP as u32) * IDS_PER_WORD as u32
}

/// A block's shared memory. Without `PAIRS`, it has no values.
#[derive(DeviceType)]
pub struct StableScatter<'a, K: UnsignedInt, V: UnsignedInt, const PAIRS: bool> {
    ranker: block::RadixRank<'a, THREADS>,
    /// The staged tile, in the order of its buckets, and padded to a multiple of [`TILE_STEP`].
    pub keys: &'a mut [K],
    pub values: &'a mut [V],
}

#[device]
impl<'a, K: UnsignedInt, V: UnsignedInt, const PAIRS: bool> StableScatter<'a, K, V, PAIRS> {
    /// Takes [`COUNTERS`] words, and room for a tile.
    pub fn new(counters: &'a mut [u32], keys: &'a mut [K], values: &'a mut [V]) -> Self {
        Self { ranker: block::RadixRank::new(counters), keys, values }
    }

    /// Gives how many of a tile's `len` keys go to this thread's bucket. Passes a barrier.
    ///
    /// The `ids` beyond the tile become the last bucket's, so that they rank after all others.
    pub fn count<const N: usize>(
        &mut self,
        keys: &Items<K, N>,
        ids: &mut BucketIds,
        len: u32,
    ) -> u32 {
        let rows = rows_of(len);
        let padding = rows * THREADS as u32 - len;
        if padding > 0 {
            ids.pad_after(keys.valid_count());
        }
        self.ranker.clear();
        #[unroll]
        for i in 0..N {
            if i % IDS_PER_WORD == 0 && i as u32 == rows {
                break;
            }
            self.ranker.count(ids.get(i) as u8);
        }
        block::sync();
        self.ranker.own_count() - if tid() == BUCKETS - 1 { padding } else { 0 }
    }

    /// Ranks the keys that were counted, and stages each with its value. Those of this thread's bucket go
    /// from `run_start` on. Passes a barrier first.
    pub fn stage<const N: usize>(
        &mut self,
        (keys, values): (&Items<K, N>, &Items<V, N>),
        ids: BucketIds,
        run_start: u32,
        len: u32,
    ) {
        self.ranker.start_at(run_start);
        block::sync();
        // The shuffle shows the compiler that the lanes stay together, which halves the code of `rank`.
        let (rows, last) = (warp::shuffle(rows_of(len), 0), self.keys.len() as u32 - 1);
        let staged_keys = &mut self.keys[..=last as usize];
        let staged_values = &mut self.values[..if PAIRS { staged_keys.len() } else { 0 }];
        #[unroll]
        for i in 0..N {
            if i % IDS_PER_WORD == 0 && i as u32 == rows {
                break;
            }
            // The `min` changes nothing, but is cheaper than bounds checks.
            let rank = self.ranker.rank(ids.get(i) as u8).min(last) as usize;
            staged_keys[rank] = keys.items[i];
            if PAIRS {
                staged_values[rank] = values.items[i];
            }
        }
    }
}
