//! A bitonic network that sorts one value for each thread of a group.

use std::cmp::Ordering;

use crate::prelude::*;

/// Threads that can read each other's values.
#[device]
pub trait Group: Copy {
    fn count(self) -> u32;

    /// This thread's place among them.
    fn rank(self) -> u32;

    /// The `value` of the thread at `rank`. All the threads must call it together.
    fn fetch<T: DeviceData>(self, value: T, rank: u32) -> T;

    /// A `fetch` from the thread at `self.rank() ^ mask`, if there is one.
    fn trade<T: DeviceData>(self, value: T, mask: u32) -> T {
        self.fetch(value, self.rank() ^ mask)
    }
}

/// Every exchange puts the lesser value at the lower rank, so missing threads at the end act as
/// greatest values that never move, and the group can have any size.
#[device]
pub fn sort<T: DeviceData, G: Group>(value: T, group: G, compare: &impl Fn(T, T) -> Ordering) -> T {
    // The first rank breaks ties, which makes the network stable.
    let mut own = (value, group.rank());
    let mut half = 1;
    while half < group.count() {
        let mut mask = 2 * half - 1;
        while mask > 0 {
            own = exchange(own, mask, group, compare);
            mask = if mask > half { half / 2 } else { mask / 2 };
        }
        half *= 2;
    }
    own.0
}

/// Only the lower thread of a pair asks `compare`, so the two cannot disagree and lose a value.
#[device]
fn exchange<T: DeviceData, G: Group>(
    own: (T, u32),
    mask: u32,
    group: G,
    compare: &impl Fn(T, T) -> Ordering,
) -> (T, u32) {
    let (rank, partner) = (group.rank(), group.rank() ^ mask);
    let other = group.trade(own, mask);
    let decides = rank < partner && partner < group.count();
    let swaps = decides && compare(other.0, own.0).then(other.1.cmp(&own.1)).is_lt();
    let partner_swaps = group.trade(swaps as u8, mask) != 0;
    if swaps || (partner < rank && partner_swaps) { other } else { own }
}
