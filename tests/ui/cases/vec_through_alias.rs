use warpsmith::prelude::*;

type List = Vec<u32>;

#[kernel]
fn k(out: &mut [u32]) {
    let _items = List::with_capacity(4);
    out[0] = 1;
}

fn main() {}
