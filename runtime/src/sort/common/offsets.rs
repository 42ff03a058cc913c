//! Checks the offsets of ragged segments on the device, so that the host need not wait for them.
//!
//! Bad offsets make that kernel panic, and so the sort behind it is skipped.

use std::fmt;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::prelude::*;
use crate::{Error, Result};

const THREADS: usize = 256;
/// Offsets that a thread compares with the next.
const PER_THREAD: usize = 4;

/// The calls that have passed offsets. A kernel can take only a number.
static CALLS: Mutex<Vec<&'static Location>> = Mutex::new(Vec::new());

/// The line of the user's that passed the offsets, by its index in [`CALLS`].
#[derive(Clone, Copy, DeviceType)]
pub struct CallSite(usize);

impl CallSite {
    #[track_caller]
    pub fn here() -> Self {
        let (here, mut calls) =
            (Location::caller(), CALLS.lock().unwrap_or_else(PoisonError::into_inner));
        Self(calls.iter().position(|&call| call == here).unwrap_or_else(|| {
            calls.push(here);
            calls.len() - 1
        }))
    }
}

impl fmt::Display for CallSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        CALLS.lock().unwrap_or_else(PoisonError::into_inner)[self.0].fmt(f)
    }
}

/// Queues a check that the `offsets` cut `len` elements into segments.
pub fn check(offsets: &Slice<usize>, len: usize, call: CallSite) -> Result<()> {
    if offsets.is_empty() {
        let problem = format!("there are none, and they must run from 0 to {len}");
        return Err(Error::Offsets { problem });
    }
    let grid = Grid::new(offsets.len().div_ceil(THREADS * PER_THREAD), THREADS);
    check_offsets(offsets, len, call).launch(offsets.device(), grid)
}

#[kernel(threads = THREADS, starts_early)]
fn check_offsets(offsets: &[usize], len: usize, call: CallSite) {
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    let has_wrong_ends = block::id() == 0 && (first, last) != (0, len);
    if !block::sync_or(has_wrong_ends || own_fall(offsets, block::id()) < offsets.len()) {
        return;
    }
    // Every block that has seen a fault looks for the first, so all name the same.
    for part in 0..grid::dim().x as usize {
        let at = block::reduce(own_fall(offsets, part), |a, b| a.min(b));
        assert!(
            at >= offsets.len(),
            "bad segment offsets at {call}: they fall from {} to {} at index {at}",
            offsets[at - 1],
            offsets[at]
        );
    }
    panic!("bad segment offsets at {call}: they run from {first} to {last}, not from 0 to {len}");
}

/// The first of this thread's offsets in a block's `part` that is less than the one before, or else the
/// number of offsets.
#[device]
fn own_fall(offsets: &[usize], part: usize) -> usize {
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
