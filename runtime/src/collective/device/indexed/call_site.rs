//! Lets a library kernel's panic name the line that called the library.

use std::fmt;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::DeviceType;

/// The calls that have passed indices or offsets. A kernel can take only a number.
static CALLS: Mutex<Vec<&'static Location>> = Mutex::new(Vec::new());

/// The user's line that passed what a kernel finds bad, by its index in [`CALLS`].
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
