//! glam, num-complex, random numbers, special functions and pairs of halves, against the host.

#[macro_use]
mod table;

mod complex;
mod glam_data;
mod matrices;
mod packed;
mod random;
mod special;
mod vectors;

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

fn device() -> Device {
    Device::auto().unwrap()
}

/// The message and the line of the panic that `launched` led to.
#[track_caller]
fn panic_of(dev: &Device, launched: Result<()>) -> (String, u32) {
    match launched.and_then(|()| dev.sync()) {
        Err(Error::Panic(panic)) => (panic.message.clone(), panic.location.line),
        other => panic!("expected a panic, but got {other:?}"),
    }
}
