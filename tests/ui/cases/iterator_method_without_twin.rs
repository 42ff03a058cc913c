use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = (0..4).flat_map(|i| 0..i).sum();
}

fn main() {}
