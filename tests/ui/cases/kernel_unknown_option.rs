use warpsmith::prelude::*;

#[kernel(block = 256)]
fn k(out: &mut [u32]) {
    out[0] = 1;
}

fn main() {}
