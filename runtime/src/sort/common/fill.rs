//! Writes sorted keys without values from their counts.

use crate::num::UnsignedInt;
use crate::prelude::*;

const WARP: usize = warp::SIZE as usize;
/// What a thread stores at a time.
type Vector = u128;

/// The whole grid writes `key(value)` up to `ends[value]`, for each value in turn.
#[device]
pub fn fill<K: UnsignedInt, I: UnsignedInt>(keys: &mut [K], ends: &[I], key: impl Fn(usize) -> K) {
    let width = size_of::<Vector>() / size_of::<K>();
    let value_at = |at: usize| ends.partition_point(|end| end.cast::<usize>() <= at);
    let unaligned = (mem::address(keys) / size_of::<K>()).wrapping_neg() % width;
    let (head, id) = (unaligned.min(keys.len()), thread::global_id());
    let count = (keys.len() - head) / width;
    let edge = if id < head { id } else { id + count * width };
    if edge < keys.len() {
        keys[edge] = key(value_at(edge));
    }

    // Each warp has consecutive vectors, so that a thread's next value is near its last.
    let share = count.div_ceil(thread::global_count()) * WARP;
    let (first, end) = (id / WARP * share + id % WARP, count.min((id / WARP + 1) * share));
    if first >= end {
        return;
    }
    let vectors = mem::cast_mut::<K, Vector>(&mut keys[head..][..end * width]);
    let mut value = value_at(head + first * width);
    #[unroll(1)]
    for i in (first..vectors.len()).step_by(WARP) {
        let (start, mut vector, mut filled) = (head + i * width, 0, 0);
        #[unroll(1)]
        while filled < width {
            value = next_value_at(start + filled, ends, value);
            let rest = Vector::MAX << (filled as u32 * K::BITS);
            vector = vector & !rest | repeated(key(value)) & rest;
            filled = ends[value].cast::<usize>() - start;
        }
        vectors[i] = vector;
    }
}

/// The value whose copies cover `position`, by a galloping search from `low` on.
#[device]
fn next_value_at<I: UnsignedInt>(position: usize, ends: &[I], low: usize) -> usize {
    let is_before =
        |value: u32| ends.get(value as usize).is_some_and(|end| end.cast::<usize>() <= position);
    let (mut value, mut step) = (low as u32, 1);
    while is_before(value + step - 1) {
        (value, step) = (value + step, 2 * step);
    }
    while step > 1 {
        step /= 2;
        if is_before(value + step - 1) {
            value += step;
        }
    }
    value as usize
}

#[device]
fn repeated<K: UnsignedInt>(key: K) -> Vector {
    let half = key.cast::<u64>() * (u64::MAX / K::MAX.cast::<u64>());
    (half as Vector) << u64::BITS | half as Vector
}
