//! The instructions by which the lanes of a warp work together.

use warpsmith_macros::intrinsic;

use super::{POSITION, kernel_only};
use crate::code::{DeviceData, Header};
use crate::lang::std::num::{Int, Num};

pub(in crate::lang) const HEADER: &Header =
    &Header { name: "warp.h", text: include_str!("warp.h"), needs: &[POSITION] };

/// The number of lanes in a whole warp.
pub const SIZE: u32 = 32;

/// This thread's number in its warp.
#[intrinsic(none, "ws::warp::lane()")]
pub fn lane() -> u32 {
    kernel_only("warp::lane")
}

/// This warp's number in its block.
#[intrinsic(none, "(ws::thread_rank() / 32)")]
pub fn id() -> u32 {
    kernel_only("warp::id")
}

/// A mask with a bit for each lane before this one.
#[intrinsic(none, "ws::warp::lanes_below()")]
pub fn lanes_below() -> u32 {
    kernel_only("warp::lanes_below")
}

/// A mask with a bit for each present lane.
#[intrinsic(warp, "ws::warp::present($site)")]
pub fn present() -> u32 {
    kernel_only("warp::present")
}

/// Waits for the warp's other lanes, and then sees what they wrote before.
#[intrinsic(warp, "ws::warp::sync($site)")]
pub fn sync() {
    kernel_only("warp::sync")
}

/// The `value` of the lane `lane % 32`.
#[intrinsic(warp, "ws::warp::shuffle<ws::warp::From::Lane, $T>($0, $1, $site)")]
pub fn shuffle<T: DeviceData>(value: T, lane: u32) -> T {
    kernel_only("warp::shuffle")
}

/// The `value` of the lane `(lane() ^ mask) % 32`.
#[intrinsic(warp, "ws::warp::shuffle<ws::warp::From::Xor, $T>($0, $1, $site)")]
pub fn shuffle_xor<T: DeviceData>(value: T, mask: u32) -> T {
    kernel_only("warp::shuffle_xor")
}

/// The `value` of the lane `lane() - delta`, or this lane's own if that is below 0.
#[intrinsic(warp, "ws::warp::shuffle<ws::warp::From::Up, $T>($0, $1, $site)")]
pub fn shuffle_up<T: DeviceData>(value: T, delta: u32) -> T {
    kernel_only("warp::shuffle_up")
}

/// The `value` of the lane `lane() + delta`, or this lane's own if that is above 31.
#[intrinsic(warp, "ws::warp::shuffle<ws::warp::From::Down, $T>($0, $1, $site)")]
pub fn shuffle_down<T: DeviceData>(value: T, delta: u32) -> T {
    kernel_only("warp::shuffle_down")
}

/// A mask of the lanes that voted `true`.
#[intrinsic(warp, "ws::warp::ballot($0, $site)")]
pub fn ballot(vote: bool) -> u32 {
    kernel_only("warp::ballot")
}

/// Whether any lane voted `true`.
#[intrinsic(warp, "ws::warp::any($0, $site)")]
pub fn any(vote: bool) -> bool {
    kernel_only("warp::any")
}

/// Whether every present lane voted `true`.
#[intrinsic(warp, "ws::warp::all($0, $site)")]
pub fn all(vote: bool) -> bool {
    kernel_only("warp::all")
}

/// A mask of the lanes whose `value` equals this lane's.
#[intrinsic(warp, "ws::warp::match_any<$T>($0, $site)")]
pub fn match_any<T: Int>(value: T) -> u32 {
    kernel_only("warp::match_any")
}

/// A [`match_any`] of bytes, whose time on a GPU does not grow with the number of different values. The
/// bits of lanes that are not present are unspecified.
#[intrinsic(warp, "ws::warp::match_byte($0, $site)")]
pub fn match_byte(value: u8) -> u32 {
    kernel_only("warp::match_byte")
}

/// Whether every present lane has the same `value`.
#[intrinsic(warp, "ws::warp::match_all<$T>($0, $site)")]
pub fn match_all<T: Int>(value: T) -> bool {
    kernel_only("warp::match_all")
}

/// The sum of the lanes' values. Integers wrap, and floats are added in the same order on every device.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::Add, $T>($0, $site)")]
pub fn reduce_add<T: Num>(value: T) -> T {
    kernel_only("warp::reduce_add")
}

/// The least of the lanes' values, ignoring NaNs as `f32::min` does.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::Min, $T>($0, $site)")]
pub fn reduce_min<T: Num>(value: T) -> T {
    kernel_only("warp::reduce_min")
}

/// The greatest of the lanes' values, ignoring NaNs as `f32::max` does.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::Max, $T>($0, $site)")]
pub fn reduce_max<T: Num>(value: T) -> T {
    kernel_only("warp::reduce_max")
}

/// The bits that are set in every lane's value.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::And, $T>($0, $site)")]
pub fn reduce_and<T: Int>(value: T) -> T {
    kernel_only("warp::reduce_and")
}

/// The bits that are set in any lane's value.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::Or, $T>($0, $site)")]
pub fn reduce_or<T: Int>(value: T) -> T {
    kernel_only("warp::reduce_or")
}

/// The bits that are set in an odd number of the lanes' values.
#[intrinsic(warp, "ws::warp::reduce<ws::warp::Reduce::Xor, $T>($0, $site)")]
pub fn reduce_xor<T: Int>(value: T) -> T {
    kernel_only("warp::reduce_xor")
}
