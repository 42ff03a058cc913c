#![deny(unused_must_use)]

use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = 1;
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    k(&mut *dev.zeros(4)?);
    Ok(())
}
