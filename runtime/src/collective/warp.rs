//! The warp-wide steps that block-wide operations are made of.

use crate::prelude::*;

/// Combines the values of this lane and the ones before it, in lane order. Only the first `lanes`
/// lanes hold a value: `op` never sees the others'.
#[device]
pub(crate) fn inclusive_scan<T: AnyBits>(mut value: T, lanes: u32, op: &impl Fn(T, T) -> T) -> T {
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
