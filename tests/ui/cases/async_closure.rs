use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _f = async || 1;
    out[0] = 1;
}

fn main() {}
