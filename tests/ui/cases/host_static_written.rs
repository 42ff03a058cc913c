use warpsmith::prelude::*;

static mut COUNT: u32 = 0;

#[kernel]
fn k(out: &mut [u32]) {
    unsafe { COUNT += out[0] };
}

fn main() {}
