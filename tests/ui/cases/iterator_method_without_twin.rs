use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = (0..4).size_hint().0 as u32;
}

fn main() {}
