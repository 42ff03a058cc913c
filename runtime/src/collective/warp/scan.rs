//! Reductions and scans over the present lanes of a warp, by the Kogge-Stone scan.

use super::present::Present;
use crate::collective::network::ThreadGroup;
use crate::prelude::*;

/// Combines the values of all present lanes, in lane order, and returns the result to each.
///
/// `op` must be associative, but need not be commutative.
#[device]
pub fn reduce<T: DeviceData>(value: T, op: impl Fn(T, T) -> T) -> T {
    let lanes = Present::now();
    lanes.shuffle(scan_present(lanes, value, &op), lanes.count() - 1)
}

/// Combines the values of this lane and the present lanes before it, as [`reduce`] does.
#[device]
pub fn inclusive_scan<T: DeviceData>(value: T, op: impl Fn(T, T) -> T) -> T {
    scan_present(Present::now(), value, &op)
}

/// Combines `identity` and the values of the present lanes before this one, as [`reduce`] does.
#[device]
pub fn exclusive_scan<T: DeviceData>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    let lanes = Present::now();
    let earlier = lanes.shuffle(scan_present(lanes, value, &op), lanes.rank().saturating_sub(1));
    if lanes.rank() > 0 { op(identity, earlier) } else { identity }
}

#[device]
fn scan_present<T: DeviceData>(lanes: Present, mut value: T, op: &impl Fn(T, T) -> T) -> T {
    #[unroll]
    for step in 0..5 {
        let distance = 1u32 << step;
        let earlier = lanes.shuffle(value, lanes.rank().saturating_sub(distance));
        if lanes.rank() >= distance {
            value = op(earlier, value);
        }
    }
    value
}

/// A faster inclusive scan of the first `lanes` lanes, which must be present. `op` never sees the
/// others' values.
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
