use warpsmith::prelude::*;

#[kernel]
fn k(_items: Vec<u32>, out: &mut [u32]) {
    out[0] = 1;
}

fn main() {}
