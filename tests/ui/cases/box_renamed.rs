use warpsmith::prelude::*;

use std::boxed::Box as Heap;

#[kernel]
fn k(out: &mut [u32]) {
    let _boxed = Heap::new(1u32);
    out[0] = 1;
}

fn main() {}
