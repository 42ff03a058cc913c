use warpsmith::prelude::*;

const EMPTY: Vec<u32> = Vec::new();

#[kernel]
fn k(out: &mut [u32]) {
    let _items = EMPTY;
    out[0] = 1;
}

fn main() {}
