//! The block merge sort. Each thread sorts its items in registers, and then rounds of
//! [`merge_path`](super::merge_path) merges double the sorted runs, in place.

use super::merge_path::Runs;
use crate::prelude::*;

/// The bytes of items that a thread of a device-wide sort aims to hold.
const BYTES_PER_THREAD: usize = 124;
/// The most items that it holds.
pub(crate) const MAX_ITEMS_PER_THREAD: usize = 31;

/// The items that it holds. An odd number avoids bank conflicts.
pub(crate) const fn items_per_thread<T>() -> usize {
    let fitting = match BYTES_PER_THREAD.checked_div(size_of::<T>()) {
        Some(fitting) => fitting,
        None => 1,
    };
    if fitting > MAX_ITEMS_PER_THREAD {
        MAX_ITEMS_PER_THREAD
    } else {
        fitting.saturating_sub(1) | 1
    }
}

/// A stable merge sort by a group of a block's threads, each with up to `N` items in registers.
/// [`sort_slice`](block::sort_slice) is the simple way to use it.
///
/// The group is either the block's first `threads` threads, or one of the equal groups, of a power
/// of two, that the block divides into. Every thread of the block must make each call, with the same
/// `threads`, and pass its group's slice. A call needs a barrier before and after it, and takes 128
/// bytes of shared memory.
///
/// `before(a, b)` says whether `a` goes strictly before `b`. If it is inconsistent, or panics, the
/// slice still holds each of its items once.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct MergeSort<const N: usize> {
    /// This thread's number in its group.
    pub rank: u32,
    /// The size of the group.
    pub threads: u32,
    /// At most `N`. If it is a constant, the compiler drops the other registers.
    pub items_per_thread: u32,
}

#[device]
impl<const N: usize> MergeSort<N> {
    /// Sorts at most `threads * items_per_thread` items.
    pub fn sort<T: DeviceData>(self, items: &mut [T], before: &impl Fn(T, T) -> bool) {
        let (len, each) = (items.len() as u32, self.items_per_thread);
        self.sort_own_items(items, before);
        #[unroll(1)]
        for round in 0..self.threads.next_power_of_two().ilog2() {
            let per_run = 1 << round;
            let pair = Self { rank: self.rank & (2 * per_run - 1), threads: 2 * per_run, ..self };
            let start = ((self.rank - pair.rank) * each).min(len);
            let end = (start + pair.threads * each).min(len);
            pair.sync();
            pair.merge(&mut items[start as usize..end as usize], per_run * each, before);
        }
    }

    /// Merges the sorted runs on either side of `middle`, of at most `threads * items_per_thread`
    /// items in all. A group of up to 32 threads must lie within one warp.
    pub fn merge<T: DeviceData>(
        self,
        items: &mut [T],
        middle: u32,
        before: &impl Fn(T, T) -> bool,
    ) {
        let (len, first, each) = (items.len() as u32, self.first(), self.items_per_thread);
        // SAFETY: it is called only when both runs have items, and then with indices below `len`.
        let read = |i: u32| unsafe { *items.get_unchecked(i as usize) };
        let runs_overlap = 0 < middle && middle < len && before(read(middle), read(middle - 1));
        let merged = (runs_overlap && first < len)
            .then(|| Runs { middle, len }.merge::<T, N>(first, each, &read, before));

        // With an inconsistent comparator, neighbours can disagree on where their parts meet, which
        // would lose some items and repeat others. So the merge is stored only if every thread
        // stopped where the next one started, and none has panicked.
        let (from, to) = merged.map_or((0, 0), |merged| (merged.from, merged.to));
        let next_from = self.shuffle_down(from);
        let meets_next = to == next_from || first + each >= len;
        if self.all(meets_next, len)
            && let Some(merged) = merged
        {
            self.store(items, merged.items);
        }
    }

    fn sort_own_items<T: DeviceData>(self, items: &mut [T], before: &impl Fn(T, T) -> bool) {
        let count = self.own_count(items.len() as u32);
        let some_are_partial = warp::any(1 < count && count < self.items_per_thread);
        if count < 2 {
            return;
        }
        let own = &mut items[self.first() as usize..][..count as usize];
        // A warp of full threads saves a test beside each comparison.
        if some_are_partial {
            self.transposition_sort(own, &|i: usize| (i as u32) < count, before);
        } else {
            let own = &mut own[..self.items_per_thread as usize];
            self.transposition_sort(own, &|_: usize| true, before);
        }
    }

    /// An odd-even transposition sort in registers. It swaps only neighbours, so it is stable.
    fn transposition_sort<T: DeviceData>(
        self,
        items: &mut [T],
        exists: &impl Fn(usize) -> bool,
        before: &impl Fn(T, T) -> bool,
    ) {
        let mut own = [items[0]; N];
        #[unroll]
        for i in 1..N {
            if self.uses_register(i) && exists(i) {
                own[i] = items[i];
            }
        }
        #[unroll(1)]
        for _ in 0..(items.len() as u32).div_ceil(2) {
            #[unroll]
            for parity in 0..2 {
                #[unroll]
                for i in 1..N {
                    if i % 2 != parity && self.uses_register(i) {
                        let (a, b) = (own[i - 1], own[i]);
                        (own[i - 1], own[i]) =
                            if before(b, a) && exists(i) { (b, a) } else { (a, b) };
                    }
                }
            }
        }
        #[unroll]
        for i in 0..N {
            if self.uses_register(i) && exists(i) {
                items[i] = own[i];
            }
        }
    }

    fn store<T: DeviceData>(self, items: &mut [T], own: [T; N]) {
        let count = self.own_count(items.len() as u32);
        let target = &mut items[self.first() as usize..][..count as usize];
        #[unroll]
        for i in 0..N {
            if self.uses_register(i) && (i as u32) < count {
                target[i] = own[i];
            }
        }
    }

    /// Where this thread's items start.
    fn first(self) -> u32 {
        self.rank * self.items_per_thread
    }

    /// How many of `len` items are this thread's.
    fn own_count(self, len: u32) -> u32 {
        len.saturating_sub(self.first()).min(self.items_per_thread)
    }

    fn uses_register(self, i: usize) -> bool {
        (i as u32) < self.items_per_thread
    }

    fn spans_warps(self) -> bool {
        self.threads > warp::SIZE
    }

    fn sync(self) {
        if self.spans_warps() { block::sync() } else { warp::sync() }
    }

    /// The next thread's `value`, if the group has such a thread.
    fn shuffle_down(self, value: u32) -> u32 {
        let first_lanes = shared::array::<u32, 32>();
        let mut next = warp::shuffle_down(value, 1);
        if self.spans_warps() {
            if warp::lane() == 0 {
                first_lanes[warp::id() as usize % 32] = value;
            }
            block::sync();
            if warp::lane() == warp::SIZE - 1 && thread::rank() + 1 < block::size() {
                next = first_lanes[(warp::id() as usize + 1) % 32];
            }
        }
        next
    }

    /// A barrier that gives whether every thread that has some of `len` items voted `true`.
    fn all(self, vote: bool, len: u32) -> bool {
        if self.spans_warps() {
            return block::sync_count(vote) == block::size() || self.all_in_own_group(vote);
        }
        warp::sync();
        let votes = warp::ballot(vote) >> (warp::lane() - self.rank);
        votes.trailing_ones() * self.items_per_thread >= len
    }

    /// Polls the groups one by one, so that a bad item spoils only its own group's order.
    fn all_in_own_group(self, vote: bool) -> bool {
        block::sync_all();
        let (own, mut all) = (thread::rank() / self.threads, false);
        for group in 0..block::size().div_ceil(self.threads) {
            all |= block::sync_and(vote || group != own) && group == own;
        }
        all
    }
}
