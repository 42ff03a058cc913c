use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _pointer = &raw const out[0];
}

fn main() {}
