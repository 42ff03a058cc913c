//! Reductions, scans and sorts over the present lanes of a warp.

use std::cmp::Ordering;

use super::network::{self, Group};
use crate::prelude::*;

/// Combines the values of all present lanes, in lane order, and returns the result to each.
///
/// `op` must be associative, but need not be commutative.
#[device]
pub fn reduce<T: DeviceData>(value: T, op: impl Fn(T, T) -> T) -> T {
    let lanes = Present::now();
    lanes.fetch(lanes.scan(value, &op), lanes.count() - 1)
}

/// Combines the values of this lane and the present lanes before it, as [`reduce`] does.
#[device]
pub fn inclusive_scan<T: DeviceData>(value: T, op: impl Fn(T, T) -> T) -> T {
    Present::now().scan(value, &op)
}

/// Combines `identity` and the values of the present lanes before this one, as [`reduce`] does.
#[device]
pub fn exclusive_scan<T: DeviceData>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    let lanes = Present::now();
    let earlier = lanes.fetch(lanes.scan(value, &op), lanes.rank().saturating_sub(1));
    if lanes.rank() > 0 { op(identity, earlier) } else { identity }
}

/// Sorts the values of the present lanes stably, and returns the `n`th to the `n`th of those lanes.
///
/// If `compare` is no order, each value still goes to exactly one lane.
#[device]
pub fn sort_by<T: DeviceData>(value: T, compare: impl Fn(T, T) -> Ordering) -> T {
    network::sort(value, Present::now(), &compare)
}

/// The present lanes of this warp, which are ranked without gaps.
#[derive(Clone, Copy, DeviceType)]
struct Present {
    mask: u32,
}

#[device]
impl Present {
    fn now() -> Self {
        Self { mask: warp::present() }
    }

    fn scan<T: DeviceData>(self, mut value: T, op: &impl Fn(T, T) -> T) -> T {
        #[unroll]
        for step in 0..5 {
            let distance = 1u32 << step;
            let earlier = self.fetch(value, self.rank().saturating_sub(distance));
            if self.rank() >= distance {
                value = op(earlier, value);
            }
        }
        value
    }

    fn lane_of(self, rank: u32) -> u32 {
        if self.mask & self.mask.wrapping_add(1) == 0 {
            return rank;
        }
        (0..rank).fold(self.mask, |rest, _| rest & rest.wrapping_sub(1)).trailing_zeros()
    }
}

#[device]
impl Group for Present {
    fn count(self) -> u32 {
        self.mask.count_ones()
    }

    fn rank(self) -> u32 {
        (self.mask & warp::lanes_below()).count_ones()
    }

    fn fetch<T: DeviceData>(self, value: T, rank: u32) -> T {
        warp::shuffle(value, self.lane_of(rank))
    }
}

/// An inclusive scan of the first `lanes` lanes, which must be present. `op` never sees the others'
/// values.
#[device]
pub(crate) fn scan_lanes<T: DeviceData>(mut value: T, lanes: u32, op: &impl Fn(T, T) -> T) -> T {
    let lane = warp::lane();
    #[unroll]
    for step in 0..5 {
        let distance = 1u32 << step;
        let earlier = warp::shuffle_up(value, distance);
        if lane >= distance && lane < lanes {
            value = op(earlier, value);
        }
    }
    value
}
