//! Storing a range of any length with a whole block.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::striped::tid;

/// The first index that this thread stores of a range at `start`, so that its warp stores whole cache
/// lines. It goes on in steps of `THREADS`.
#[device]
pub fn aligned_first<const THREADS: usize>(start: usize) -> u32 {
    (tid() as u32).wrapping_sub(start as u32 % warp::SIZE) % THREADS as u32
}

/// Sets each `range[i]` to `value(i, range)`. The range is at `start` of its buffer.
#[device]
pub fn store_range<T: UnsignedInt, const THREADS: usize>(
    range: &mut [T],
    start: usize,
    value: impl Fn(usize, &[T]) -> T,
) {
    // Reading a batch before writing it keeps several loads in flight.
    const BATCH: usize = 4;
    let mut i = aligned_first::<THREADS>(start) as usize;
    while i + (BATCH - 1) * THREADS < range.len() {
        let batch: [T; BATCH] = std::array::from_fn(|j| value(i + j * THREADS, range));
        #[unroll]
        for j in 0..BATCH {
            range[i + j * THREADS] = batch[j];
        }
        i += BATCH * THREADS;
    }
    #[unroll(1)]
    while i < range.len() {
        range[i] = value(i, range);
        i += THREADS;
    }
}
