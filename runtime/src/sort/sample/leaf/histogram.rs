//! A counting sort of a block's items by their interpolated keys.

use super::LeafItems;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::striped::tid;
use crate::sort::sample::classify::bin_of;
use crate::sort::sample::tuning::LEAF_ITEMS;

/// Bins that a thread loads or stores as one vector. It owns one such group in each half of the bins.
const GROUP: usize = 4;
/// Items that a thread handles with no branch between them, so that each hides the others' latency.
const BATCH: usize = 3;

/// Equal bins in shared memory. Each holds first its count, and then the offset of its next item.
#[derive(DeviceType)]
pub struct Histogram<'a, const THREADS: usize> {
    pub bins: &'a mut [u32],
}

impl<const THREADS: usize> Histogram<'_, THREADS> {
    const BINS: usize = 2 * GROUP * THREADS;
}

#[device]
impl<'a, const THREADS: usize> Histogram<'a, THREADS> {
    pub fn new(counters: &'a mut [u32]) -> Self {
        Self { bins: &mut counters[..Self::BINS] }
    }

    /// Clears the bins, and gives the block's least item and its greatest. Passes a barrier.
    pub fn prepare<K: UnsignedInt>(&mut self, own: &LeafItems<K, THREADS>) -> (K, K) {
        mem::store(self.bins, GROUP * tid(), [0u32; GROUP]);
        mem::store(self.bins, GROUP * (THREADS + tid()), [0u32; GROUP]);
        let of_warps = shared::array::<[K; 2], 32>();
        let (mut low, mut high) = (K::MAX, K::ZERO);
        own.for_each_in_batches::<BATCH>(|item| (low, high) = (low.min(item), high.max(item)));
        let of_warp = [warp::reduce_min(low), warp::reduce_max(high)];
        if warp::lane() == 0 {
            of_warps[tid() / warp::SIZE as usize] = of_warp;
        }
        block::sync();
        let [low, high] = of_warps[tid() % (THREADS / warp::SIZE as usize)];
        (warp::reduce_min(low), warp::reduce_max(high))
    }

    /// Counts the items and scans the counts. Gives whether no bin has more than `max_bin`. Ends with a
    /// barrier.
    pub fn count<K: UnsignedInt>(
        &mut self,
        own: &LeafItems<K, THREADS>,
        interpolated: impl Fn(K) -> u32,
        max_bin: u32,
    ) -> bool {
        own.for_each_in_batches::<BATCH>(|item| {
            atomic::add(&mut self.bins[bin_of(interpolated(item), Self::BINS)], 1);
        });
        block::sync();
        block::sync_and(self.scan() <= max_bin)
    }

    /// Puts the counted items in the order of their bins. Ends with a barrier.
    pub fn scatter<K: UnsignedInt>(
        &mut self,
        own: &LeafItems<K, THREADS>,
        interpolated: impl Fn(K) -> u32,
        items: &mut [K],
    ) {
        let last = items.len() as u32 - 1;
        let mut take = |i: usize| {
            atomic::add(&mut self.bins[bin_of(interpolated(own.items[i]), Self::BINS)], 1)
        };
        // The `min` changes nothing, but is cheaper than a bounds check.
        let mut put = |i: usize, at: u32| items[at.min(last) as usize] = own.items[i];
        #[unroll]
        for first in (0..LEAF_ITEMS).step_by(BATCH) {
            if own.is_valid(first + BATCH - 1) {
                let places: [u32; BATCH] = std::array::from_fn(|i| take(first + i));
                #[unroll]
                for i in 0..BATCH {
                    put(first + i, places[i]);
                }
            } else if own.is_valid(first) {
                #[unroll]
                for i in first..first + BATCH - 1 {
                    if own.is_valid(i) {
                        put(i, take(i));
                    }
                }
            }
        }
        block::sync();
    }

    /// An exclusive scan of the counts, of both halves at once in the two halves of a word. Gives the
    /// greatest of this thread's counts.
    fn scan(&mut self) -> u32 {
        let (lower, upper) = (GROUP * tid(), GROUP * (THREADS + tid()));
        let sum = |at: usize| mem::load::<u32, GROUP>(self.bins, at).into_iter().sum::<u32>();
        let (before, total) = block::prefix_sum(sum(lower) | (sum(upper) << 16));
        let mut greatest = 0;
        // Loading the counts again spares the registers that would keep them.
        #[unroll]
        for (at, start) in [(lower, before & 0xffff), (upper, (total & 0xffff) + (before >> 16))] {
            let [a, b, c, d] = mem::load::<u32, GROUP>(self.bins, at);
            mem::store(self.bins, at, [start, start + a, start + a + b, start + a + b + c]);
            greatest = greatest.max(a).max(b).max(c).max(d);
        }
        greatest
    }
}
