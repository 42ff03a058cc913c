//! Reductions and scans over the threads of a block.
//!
//! Threads are ordered by `x`, then `y`, then `z`, as they are in warps.

use super::warp::inclusive_scan;
use crate::prelude::*;

/// Combines the values of all the block's threads, in thread order, and returns the result to each.
///
/// `op` must be associative, but need not be commutative. Every thread of the block must make the
/// call, which acts as a [`sync`](block::sync). The block may have any size and shape.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn normalise(x: &mut [f32]) {
///     let i = thread::global_id();
///     x[i] /= block::reduce(x[i], |a, b| a + b);
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1.0f32, 3.0, 4.0])?;
/// normalise(&mut x).launch(&dev, Grid::new(1, 3))?;
/// assert_eq!(x.to_vec()?, [0.125, 0.375, 0.5]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[device]
pub fn reduce<T: AnyBits>(value: T, op: impl Fn(T, T) -> T) -> T {
    let through_warp = scan_warps(inclusive_scan(value, warp::SIZE, &op), &op);
    through_warp[last_warp() as usize]
}

/// Combines `identity` and the values of the threads before this one, in thread order.
///
/// The rules are those of [`reduce`].
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn lengths_to_offsets(x: &mut [u32]) {
///     let i = thread::global_id();
///     x[i] = block::exclusive_scan(x[i], 0, |a, b| a + b);
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[5u32, 1, 2])?;
/// lengths_to_offsets(&mut x).launch(&dev, Grid::new(1, 3))?;
/// assert_eq!(x.to_vec()?, [0, 5, 6]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[device]
pub fn exclusive_scan<T: AnyBits>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    let through_lane = inclusive_scan(value, warp::SIZE, &op);
    let earlier_lanes = warp::shuffle_up(through_lane, 1);
    let through_warp = scan_warps(through_lane, &op);

    let own_warp = warp::id();
    let mut before = identity;
    if own_warp > 0 {
        before = op(before, through_warp[own_warp as usize - 1]);
    }
    if warp::lane() > 0 {
        before = op(before, earlier_lanes);
    }
    before
}

/// The sum of the values of the threads before this one, and of all. This is faster than
/// [`exclusive_scan`] with its two barriers, but it needs a row of whole warps, and the block must
/// pass another barrier before it calls again.
#[device]
pub(crate) fn prefix_sum(value: u32) -> (u32, u32) {
    let totals = shared::array::<u32, 32>();
    let (lane, own_warp) = (warp::lane(), thread::idx().x / warp::SIZE);
    let through_lane = inclusive_scan(value, warp::SIZE, &|a: u32, b: u32| a + b);
    if lane == warp::SIZE - 1 {
        totals[own_warp as usize] = through_lane;
    }
    block::sync();
    let total = if lane <= last_warp() { totals[lane as usize] } else { 0 };
    let earlier_warps = warp::reduce_add(if lane < own_warp { total } else { 0 });
    (earlier_warps + through_lane - value, warp::reduce_add(total))
}

/// Given each warp's inclusive scan, combines every warp's total with those before it.
///
/// Two arrays make two barriers enough: a thread that runs ahead into the next call writes only
/// `totals`, which nobody still reads.
#[device]
fn scan_warps<T: AnyBits>(through_lane: T, op: &impl Fn(T, T) -> T) -> &'static [T; 32] {
    let totals = shared::array::<T, 32>();
    let through_warp = shared::array::<T, 32>();
    let rank = thread::rank();
    if rank % warp::SIZE == warp::SIZE - 1 || rank == block::size() - 1 {
        totals[(rank / warp::SIZE) as usize] = through_lane;
    }
    block::sync();
    if rank < warp::SIZE {
        let total = totals[rank.min(last_warp()) as usize];
        through_warp[rank as usize] = inclusive_scan(total, last_warp() + 1, op);
    }
    block::sync();
    through_warp
}

#[device]
fn last_warp() -> u32 {
    (block::size() - 1) / warp::SIZE
}
