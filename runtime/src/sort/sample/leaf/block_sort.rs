//! Sorting a leaf or a sample in shared memory. One look at the items chooses between two sorts.
//!
//! That look is a histogram of their interpolated keys, with about two items to a bin. If no bin is
//! crowded, a *distribution sort* moves the items to their bins, and sorting networks over short windows
//! repair the order within those. Otherwise a radix sort takes a pass for each eight bits that vary,
//! however the items clump.

use super::LeafItems;
use super::histogram::Histogram;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::digits::{Digits, Extent};
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::{BUCKETS, LinearClassifier};
use crate::sort::sample::tuning::{LEAF_ITEMS, MAX_BIN};

/// The shared memory for sorting up to `THREADS * LEAF_ITEMS` items.
#[derive(DeviceType)]
pub struct BlockSort<'a, K: UnsignedInt, const THREADS: usize> {
    /// The histogram's bins, or the radix sort's counters.
    counters: &'a mut [u32],
    pub items: &'a mut [K],
}

impl<K: UnsignedInt, const THREADS: usize> BlockSort<'_, K, THREADS> {
    pub const COUNTERS: usize = block::RadixRank::<THREADS>::COUNTERS;
    /// A window for each thread, and one of padding.
    pub const ITEMS: usize = (THREADS + 1) * LEAF_ITEMS;
    pub const SHARED_BYTES: usize =
        Self::COUNTERS * size_of::<u32>() + Self::ITEMS * size_of::<K>();

    pub fn grid(blocks: usize) -> Grid {
        Grid::new(blocks, THREADS).shared_bytes(Self::SHARED_BYTES)
    }
}

#[device]
impl<'a, K: UnsignedInt, const THREADS: usize> BlockSort<'a, K, THREADS> {
    /// Takes slices of [`COUNTERS`](Self::COUNTERS) and [`ITEMS`](Self::ITEMS) elements.
    pub fn new(counters: &'a mut [u32], items: &'a mut [K]) -> Self {
        Self { counters, items }
    }

    /// Sorts the block's `len` items into `self.items`. It passes a barrier before it writes there,
    /// and ends with one.
    pub fn sort(&mut self, own: &LeafItems<K, THREADS>, len: u32) {
        let (low, high) = self.histogram().prepare(own);
        let linear = LinearClassifier::new(low, high, BUCKETS);
        let interpolated = |item: K| linear.interpolate(item);
        if !is_one_digit(low, high) && self.histogram().count(own, interpolated, MAX_BIN) {
            self.scatter(own, len, interpolated);
            self.repair(len);
            return;
        }
        let mut varying = K::ZERO;
        own.for_each(|_, item| varying |= item ^ low);
        let mut digits = Digits::of(Extent::new(low, high, block_or::<K, THREADS>(varying)));
        let padding = digits.origin.wrapping_sub(K::ONE);
        #[unroll]
        for i in 0..LEAF_ITEMS {
            self.items[i * THREADS + tid()] = if own.is_valid(i) { own.items[i] } else { padding };
        }
        block::sync();
        #[unroll(1)]
        while !digits.is_empty() {
            let digit = digits.pop();
            block::RadixRank::<THREADS>::new(self.counters).sort_by_digit::<K, LEAF_ITEMS>(
                self.items,
                len.div_ceil(THREADS as u32),
                |item| digit.of(item),
            );
        }
    }

    pub fn histogram(&mut self) -> Histogram<'_, THREADS> {
        Histogram::new(self.counters)
    }

    /// A stable pass by the low bytes of `digits`, as [`block::RadixRank::scatter`] makes it.
    pub fn scatter_by_digits(
        &mut self,
        own: [K; LEAF_ITEMS],
        digits: [u32; LEAF_ITEMS],
        rows: u32,
    ) {
        block::RadixRank::<THREADS>::new(self.counters).scatter(
            own,
            |i| digits[i] as u8,
            rows,
            self.items,
        );
    }

    /// Puts the counted items in the order of their bins, and a window of padding after them. Ends
    /// with a barrier.
    pub fn scatter(
        &mut self,
        own: &LeafItems<K, THREADS>,
        len: u32,
        interpolated: impl Fn(K) -> u32,
    ) {
        if tid() < LEAF_ITEMS {
            self.items[len as usize + tid()] = K::MAX;
        }
        Histogram::<THREADS>::new(self.counters).scatter(own, interpolated, self.items);
    }

    /// Repairs the local disorder that [`scatter`](Self::scatter) leaves. Ends with a barrier.
    ///
    /// In each round a thread sorts its own window of consecutive items, and then merges the window
    /// that straddles its own and the next. Only where two of those meet can a descent remain. A round
    /// moves items by up to a window, so the fullest bin bounds the rounds, and one usually does.
    pub fn repair(&mut self, len: u32) {
        /// The items that a straddling window has of the earlier thread's.
        const OVERLAP: usize = 8;
        let own = tid() as u32 * LEAF_ITEMS as u32;
        let straddling = own + (LEAF_ITEMS - OVERLAP) as u32;
        #[unroll(1)]
        loop {
            if own < len {
                self.sort_window::<1>(own);
            }
            block::sync();
            if own + (LEAF_ITEMS as u32) < len {
                self.sort_window::<OVERLAP>(straddling);
            }
            block::sync();
            let at = straddling as usize;
            if !block::sync_or(straddling < len && self.items[at] < self.items[at - 1]) {
                return;
            }
        }
    }

    /// Sorts the window at `start`, which is made of sorted runs of `RUN` items.
    fn sort_window<const RUN: usize>(&mut self, start: u32) {
        let window = &mut self.items[start as usize..];
        warp::SortingNetwork::new().sort_slice::<K, K, LEAF_ITEMS, RUN>(window, &|item: K| item);
    }
}

/// Whether a single pass sorts these items, which is then quicker than a look.
#[device]
pub fn is_one_digit<K: UnsignedInt>(low: K, high: K) -> bool {
    high - low < K::cast_from(block::RADIX)
}

/// The bits that any thread has set. Passes a barrier.
#[device]
pub fn block_or<K: UnsignedInt, const THREADS: usize>(bits: K) -> K {
    let (of_warps, of_warp) = (shared::array::<K, 32>(), warp::reduce_or(bits));
    if warp::lane() == 0 {
        of_warps[tid() / warp::SIZE as usize] = of_warp;
    }
    block::sync();
    warp::reduce_or(of_warps[tid() % (THREADS / warp::SIZE as usize)])
}
