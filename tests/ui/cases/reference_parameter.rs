use warpsmith::prelude::*;

#[kernel]
fn k(scale: &u32, out: &mut [u32]) {
    out[0] = *scale;
}

fn main() {}
