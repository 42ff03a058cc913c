use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let items = vec![1, 2];
    out[0] = items[0];
}

fn main() {}
