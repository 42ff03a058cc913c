//! Sorting up to `THREADS * WINDOW` items in one block.

use super::hand::{Hand, me};
use super::line::Line;
use super::lists::BUCKETS;
use super::windows::{WINDOW, merge_windows, own_window, sort_window};
use crate::collective::block::prefix_sum;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// Bins that a thread loads or stores at once. It looks after one such group in each half of them.
const GROUP: usize = 4;

/// The shared memory of a block sort: `BINS` counters and room for `ITEMS` items.
#[derive(DeviceType)]
pub struct BlockSort<'a, K: UnsignedInt, const THREADS: usize> {
    pub bins: &'a mut [u32],
    pub items: &'a mut [K],
}

impl<K: UnsignedInt, const THREADS: usize> BlockSort<'_, K, THREADS> {
    pub const BINS: usize = 2 * GROUP * THREADS;
    /// A window for each thread, and one of padding.
    pub const ITEMS: usize = (THREADS + 1) * WINDOW;
    pub const SHARED_BYTES: usize = Self::BINS * size_of::<u32>() + Self::ITEMS * size_of::<K>();
}

#[device]
impl<K: UnsignedInt, const THREADS: usize> BlockSort<'_, K, THREADS> {
    /// Sorts the `len` items of the block's hands into `self.items`. It passes a barrier before it
    /// writes there, and ends with one.
    ///
    /// A counting sort along the line from the least item to the greatest leaves only short
    /// stretches out of order, and two overlapping passes of windows mend those. For items so
    /// clumped that this is not enough, a merge sort completes the job.
    pub fn sort(&mut self, hand: &Hand<K, THREADS, WINDOW>, len: u32) {
        self.spread_over_bins(hand, len);
        if !self.mend_windows(len) {
            if own_window() < len {
                sort_window::<K, 1>(self.items, own_window());
            }
            block::sync();
            merge_windows(self.items, len.next_multiple_of(WINDOW as u32));
        }
    }

    fn spread_over_bins(&mut self, hand: &Hand<K, THREADS, WINDOW>, len: u32) {
        mem::store(self.bins, GROUP * me(), [0u32; GROUP]);
        mem::store(self.bins, GROUP * (THREADS + me()), [0u32; GROUP]);
        let (low, high) = extremes(hand);
        let line = Line::new(low, high, BUCKETS);

        hand.for_each(|item| {
            atomic::add(&mut self.bins[line.step(item, Self::BINS)], 1);
        });
        if me() < WINDOW {
            self.items[len as usize + me()] = K::MAX;
        }
        block::sync();
        self.turn_counts_into_starts();
        block::sync();
        hand.for_each(|item| {
            let at = atomic::add(&mut self.bins[line.step(item, Self::BINS)], 1);
            self.items[at as usize] = item;
        });
        block::sync();
    }

    /// Scans both halves of the bins at once, in the two halves of a word.
    fn turn_counts_into_starts(&mut self) {
        let (lower_at, upper_at) = (GROUP * me(), GROUP * (THREADS + me()));
        let lower = mem::load::<u32, GROUP>(self.bins, lower_at);
        let upper = mem::load::<u32, GROUP>(self.bins, upper_at);
        let sum = |n: [u32; GROUP]| n[0] + n[1] + n[2] + n[3];
        let starts =
            |n: [u32; GROUP], at: u32| [at, at + n[0], at + n[0] + n[1], at + n[0] + n[1] + n[2]];
        let (before, total) = prefix_sum(sum(lower) | (sum(upper) << 16));
        mem::store(self.bins, lower_at, starts(lower, before & 0xffff));
        mem::store(self.bins, upper_at, starts(upper, (total & 0xffff) + (before >> 16)));
    }

    /// Sorts each window, then each window that straddles two. Returns whether all is now in order.
    fn mend_windows(&mut self, len: u32) -> bool {
        let own = own_window();
        let straddling = own + (WINDOW - 8) as u32;
        if own < len {
            sort_window::<K, 1>(self.items, own);
        }
        block::sync();
        if own + (WINDOW as u32) < len {
            sort_window::<K, 8>(self.items, straddling);
        }
        block::sync();
        let seam = straddling as usize;
        !block::sync_or(straddling < len && self.items[seam] < self.items[seam - 1])
    }
}

/// The least and the greatest item of the block's hands. Passes a barrier.
#[device]
fn extremes<K: UnsignedInt, const THREADS: usize>(hand: &Hand<K, THREADS, WINDOW>) -> (K, K) {
    let of_warps = shared::array::<[K; 2], 32>();
    let (mut low, mut high) = (K::MAX, K::ZERO);
    hand.for_each(|item| (low, high) = (low.min(item), high.max(item)));
    let of_warp = [warp::reduce_min(low), warp::reduce_max(high)];
    if warp::lane() == 0 {
        of_warps[me() / warp::SIZE as usize] = of_warp;
    }
    block::sync();
    let [low, high] = of_warps[me() % (THREADS / warp::SIZE as usize)];
    (warp::reduce_min(low), warp::reduce_max(high))
}
