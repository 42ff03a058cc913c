use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _items: Vec<u32> = Vec::new();
    out[0] = 1;
}

fn main() {}
