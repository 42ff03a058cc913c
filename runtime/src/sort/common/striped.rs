//! A thread's items in the striped arrangement, in which a warp's loads are coalesced.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;

/// The bytes of the widest vector load.
const VECTOR_BYTES: usize = 16;

/// This thread's index in its block.
#[device]
pub fn tid() -> usize {
    thread::idx().x as usize
}

/// One thread's items, in registers: `items[i]` is at position `first() + i * STRIDE` of the tile.
///
/// `STRIDE` threads share `STRIDE * N` consecutive items. They are the whole block (block-striped), or
/// a warp (warp-striped).
#[derive(Clone, Copy, DeviceType)]
pub struct Striped<K: UnsignedInt, const STRIDE: usize, const N: usize> {
    pub items: [K; N],
    /// The tile's length from this thread's first position on.
    remaining: u32,
}

#[device]
impl<K: UnsignedInt, const STRIDE: usize, const N: usize> Striped<K, STRIDE, N> {
    fn first() -> usize {
        if STRIDE == warp::SIZE as usize { Self::first_of_rows(N as u32) as usize } else { tid() }
    }

    /// Loads a tile of at most `N` items for each thread of the block.
    pub fn load(tile: &[K]) -> Self {
        Self::load_or(tile, K::ZERO)
    }

    /// A [`load`](Self::load) whose items beyond the tile are the `padding`.
    pub fn load_or(tile: &[K], padding: K) -> Self {
        let remaining = (tile.len() as u32).saturating_sub(Self::first() as u32);
        // With this slice, the guard of a partial tile and the bounds check are one test.
        let own = &tile[tile.len() - remaining as usize..];
        Self::from_offsets(remaining, padding, |offset| own[offset])
    }

    /// A [`load`](Self::load) in which each warp takes only `rows` rows, so that all have a part of a
    /// short tile. `STRIDE` is the size of a warp.
    pub fn load_rows(tile: &[K], rows: u32) -> Self {
        let first = Self::first_of_rows(rows).min(tile.len() as u32);
        let remaining = (tile.len() as u32 - first).min(rows * warp::SIZE);
        let own = &tile[first as usize..][..remaining as usize];
        Self::from_offsets(remaining, K::ZERO, |offset| own[offset])
    }

    /// The positions that [`load_rows`](Self::load_rows) would load, counted from `start`.
    pub fn number_rows(start: usize, rows: u32) -> Self {
        let first = start + Self::first_of_rows(rows) as usize;
        Self::from_offsets(u32::MAX, K::ZERO, |offset| K::cast_from(first + offset))
    }

    fn first_of_rows(rows: u32) -> u32 {
        block::RadixRank::<STRIDE>::first(rows)
    }

    /// A [`load`](Self::load) that may permute the items, so that a full tile can use vector loads.
    pub fn load_unordered(tile: &[K]) -> Self {
        if tile.len() != STRIDE * N || !mem::address(tile).is_multiple_of(VECTOR_BYTES) {
            return Self::load(tile);
        }
        let mut items = [K::ZERO; N];
        #[unroll]
        for i in 0..N {
            let width = VECTOR_BYTES / size_of::<K>();
            if i % width == 0 {
                let at = i * STRIDE + tid() * width;
                if width == 4 {
                    // SAFETY: `at + 4` is at most `STRIDE * N`, and the address is aligned.
                    let vector = unsafe { mem::load_unchecked::<K, 4>(tile, at) };
                    items[i..][..4].copy_from_slice(&vector);
                } else {
                    // SAFETY: `at + 2` is at most `STRIDE * N`, and the address is aligned.
                    let vector = unsafe { mem::load_unchecked::<K, 2>(tile, at) };
                    items[i..][..2].copy_from_slice(&vector);
                }
            }
        }
        Self { items, remaining: u32::MAX }
    }

    /// A tile of `item(0)` to `item(len - 1)`.
    pub fn from_fn(len: usize, item: impl Fn(usize) -> K) -> Self {
        let remaining = (len as u32).saturating_sub(Self::first() as u32);
        Self::from_offsets(remaining, K::ZERO, |offset| item(Self::first() + offset))
    }

    fn from_offsets(remaining: u32, padding: K, item: impl Fn(usize) -> K) -> Self {
        let mut items = [padding; N];
        #[unroll]
        for i in 0..N {
            if i * STRIDE < remaining as usize {
                items[i] = item(i * STRIDE);
            }
        }
        Self { items, remaining }
    }

    /// Encodes keys as items. As a step of its own, it lets every load be issued before the first is
    /// waited for.
    pub fn encoded(self, codec: Codec<K>) -> Self {
        if codec.changes_bits() { self.map(|_, key| codec.encode(key)) } else { self }
    }

    /// Turns keys into what a stable sort compares, under which keys that tie are equal.
    pub fn comparable(self, codec: Codec<K>) -> Self {
        Self { items: codec.ranks(self.items), ..self }
    }

    /// Calls `change` on each item, valid or not, with its position in the tile.
    pub fn map<U: UnsignedInt>(&self, change: impl Fn(usize, K) -> U) -> Striped<U, STRIDE, N> {
        let mut items = [U::ZERO; N];
        #[unroll]
        for i in 0..N {
            items[i] = change(Self::first() + i * STRIDE, self.items[i]);
        }
        Striped { items, remaining: self.remaining }
    }

    /// The items, with `K::MAX` for those that are not valid.
    pub fn padded(&self) -> [K; N] {
        std::array::from_fn(|i| if self.is_valid(i) { self.items[i] } else { K::MAX })
    }

    /// Whether item `i` is within the tile.
    pub fn is_valid(&self, i: usize) -> bool {
        ((i * STRIDE) as u32) < self.remaining
    }

    /// How many are valid, unless all are.
    pub fn valid_count(&self) -> u32 {
        self.remaining.div_ceil(STRIDE as u32)
    }

    pub fn is_full(&self) -> bool {
        self.is_valid(N - 1)
    }

    /// Visits the valid items, each with its index among this thread's.
    pub fn for_each(&self, mut visit: impl FnMut(usize, K)) {
        #[unroll]
        for i in 0..N {
            if !self.is_valid(i) {
                break;
            }
            visit(i, self.items[i]);
        }
    }

    /// The same in twice the code, with no branch within a full batch. `BATCH` divides `N`.
    pub fn for_each_in_batches<const BATCH: usize>(&self, mut visit: impl FnMut(K)) {
        #[unroll]
        for first in (0..N).step_by(BATCH) {
            if self.is_valid(first + BATCH - 1) {
                #[unroll]
                for i in first..first + BATCH {
                    visit(self.items[i]);
                }
            } else if self.is_valid(first) {
                #[unroll]
                for i in first..first + BATCH - 1 {
                    if self.is_valid(i) {
                        visit(self.items[i]);
                    }
                }
            }
        }
    }

    /// Stores the valid items, in a `tile` as long as the one that they were loaded from.
    pub fn store_valid(&self, tile: &mut [K]) {
        let first = tile.len() - (tile.len() as u32).saturating_sub(Self::first() as u32) as usize;
        let own = &mut tile[first..];
        #[unroll]
        for i in 0..N {
            if let Some(slot) = own.get_mut(i * STRIDE) {
                *slot = self.items[i];
            }
        }
    }

    /// Stores each item, valid or not, at its position.
    pub fn store(&self, tile: &mut [K]) {
        #[unroll]
        for i in 0..N {
            tile[Self::first() + i * STRIDE] = self.items[i];
        }
    }
}
