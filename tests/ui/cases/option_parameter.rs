use warpsmith::prelude::*;

#[kernel]
fn k(scale: Option<u32>, out: &mut [u32]) {
    out[0] = scale.unwrap_or(1);
}

fn main() {}
