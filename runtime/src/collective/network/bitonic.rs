//! Bitonic sorts by a comparator, with one item for each thread.

use std::cmp::Ordering;

use crate::prelude::*;

/// Threads that can read each other's values.
#[device]
pub(crate) trait ThreadGroup: Copy {
    fn count(self) -> u32;

    /// This thread's place among them.
    fn rank(self) -> u32;

    /// The `value` of the thread at `rank`. All the threads must call it together.
    fn shuffle<T: DeviceData>(self, value: T, rank: u32) -> T;

    /// The `value` of the thread at `self.rank() ^ mask`, if there is one.
    fn shuffle_xor<T: DeviceData>(self, value: T, mask: u32) -> T {
        self.shuffle(value, self.rank() ^ mask)
    }
}

/// Sorts the group's values stably, and returns the `n`th to the `n`th thread.
#[device]
pub(crate) fn sort_group<T: DeviceData, G: ThreadGroup>(
    value: T,
    group: G,
    compare: &impl Fn(T, T) -> Ordering,
) -> T {
    // Each value carries its original rank to break ties, which makes the network stable.
    let mut own = (value, group.rank());
    for_each_step(group.count(), |mask| own = exchange(own, mask, group, compare));
    own.0
}

/// Sorts `len` items wherever they are, with a thread for each. It is not stable, and suits items
/// that are too large to copy to registers or shared memory.
///
/// The sort calls `order(i, j)`, with `i < j < len`, which must swap items `i` and `j` if the
/// second goes before the first. `rank` is this thread's number among the `threads` that share these
/// items, which must be at least `len`. A block may hold several such groups, each with its own
/// items, but all its threads must make the call with the same `threads`: each step ends with a
/// [`sync`](block::sync).
#[device]
pub fn bitonic_sort(rank: u32, threads: u32, len: u32, mut order: impl FnMut(u32, u32)) {
    for_each_step(threads, |mask| {
        let partner = rank ^ mask;
        if rank < partner && partner < len {
            order(rank, partner);
        }
        block::sync();
    });
}

/// Runs the steps that sort `len` items. In `step(mask)`, item `i` meets item `i ^ mask`.
#[device]
fn for_each_step(len: u32, mut step: impl FnMut(u32)) {
    #[unroll(1)]
    for stage in 0..len.next_power_of_two().ilog2() {
        #[unroll(1)]
        for bit in (0..stage + 1).rev() {
            step(if bit == stage { (2u32 << bit) - 1 } else { 1u32 << bit });
        }
    }
}

/// Only the lower thread of a pair calls `compare`, so the two cannot disagree and lose a value.
#[device]
fn exchange<T: DeviceData, G: ThreadGroup>(
    own: (T, u32),
    mask: u32,
    group: G,
    compare: &impl Fn(T, T) -> Ordering,
) -> (T, u32) {
    let (rank, partner) = (group.rank(), group.rank() ^ mask);
    let other = group.shuffle_xor(own, mask);
    let decides = rank < partner && partner < group.count();
    let swaps = decides && compare(other.0, own.0).then(other.1.cmp(&own.1)).is_lt();
    let partner_swaps = group.shuffle_xor(swaps as u8, mask) != 0;
    if swaps || (partner < rank && partner_swaps) { other } else { own }
}
