//! Waits for other ranks, which may never come.

use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// A sleep can take this long to end, so a shorter wait only yields.
const SPIN: Duration = Duration::from_millis(1);

/// Returns once `is_over` says so. Its sleeps add little to the wait.
pub fn poll(timeout: Duration, mut is_over: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_over()? {
        match start.elapsed() {
            waited if waited > timeout => return Err(timed_out(timeout)),
            waited if waited < SPIN => thread::yield_now(),
            waited => thread::sleep(SPIN.min(waited / 64)),
        }
    }
    Ok(())
}

pub fn timed_out(timeout: Duration) -> Error {
    Error::group(format!(
        "another rank has died, or has not made this call within {timeout:?}; \
         if it only needs longer, use `Group::set_timeout`"
    ))
}
