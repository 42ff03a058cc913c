//! Checks the offsets of ragged segments on the device, so that the host need not wait for them.
//!
//! Bad offsets make that kernel panic, and so the work behind it is skipped.

use super::{CallSite, IndexType};
use crate::prelude::*;
use crate::{Error, Result};

const THREADS: usize = 256;
/// Offsets that a thread compares with the next.
const PER_THREAD: usize = 4;

/// Queues a check that the `offsets` cut `len` elements into segments.
pub fn check(offsets: &Slice<impl IndexType>, len: usize, call: CallSite) -> Result<()> {
    if offsets.is_empty() {
        let problem = format!("there are none, and they must run from 0 to {len}");
        return Err(Error::Offsets { problem });
    }
    let grid = Grid::new(offsets.len().div_ceil(THREADS * PER_THREAD), THREADS);
    check_offsets(offsets, len, call).launch(offsets.device(), grid)
}

#[kernel(threads = THREADS, starts_early)]
fn check_offsets<I: IndexType>(offsets: &[I], len: usize, call: CallSite) {
    let has_wrong_ends = block::id() == 0 && !has_ends(offsets, len);
    if !block::sync_or(has_wrong_ends || own_fall(offsets, block::id()) < offsets.len()) {
        return;
    }
    // Every block that has seen a fault looks for the first, so all name the same.
    for part in 0..grid::dim().x as usize {
        let at = block::reduce(own_fall(offsets, part), |a, b| a.min(b));
        if at < offsets.len() {
            expect_rise(offsets, at, call);
        }
    }
    expect_ends(offsets, len, call);
}

#[device]
fn has_ends<I: IndexType>(offsets: &[I], len: usize) -> bool {
    offsets[0] == I::ZERO && offsets[offsets.len() - 1].cast::<usize>() == len
}

#[device]
pub fn expect_ends<I: IndexType>(offsets: &[I], len: usize, call: CallSite) {
    assert!(
        has_ends(offsets, len),
        "bad segment offsets at {call}: they run from {} to {}, not from 0 to {len}",
        offsets[0],
        offsets[offsets.len() - 1]
    );
}

/// Checks offset `at` against the one before.
#[device]
pub fn expect_rise<I: IndexType>(offsets: &[I], at: usize, call: CallSite) {
    let (from, to) = (offsets[at - 1], offsets[at]);
    assert!(
        from <= to,
        "bad segment offsets at {call}: they fall from {from} to {to} at index {at}"
    );
}

/// The first of this thread's offsets in a block's `part` that is less than the one before, or else the
/// number of offsets.
#[device]
fn own_fall<I: IndexType>(offsets: &[I], part: usize) -> usize {
    let mut fall = offsets.len();
    #[unroll]
    for i in (0..PER_THREAD).rev() {
        let at = (part * PER_THREAD + i) * THREADS + thread::idx().x as usize + 1;
        if at < offsets.len() && offsets[at] < offsets[at - 1] {
            fall = at;
        }
    }
    fall
}
