use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let first = &mut out[0];
    out[1] = 2;
    *first = 1;
}

fn main() {}
