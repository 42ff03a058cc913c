use warpsmith::prelude::*;

#[kernel(min_blocks = 2)]
fn k(out: &mut [u32]) {
    out[0] = 1;
}

fn main() {}
