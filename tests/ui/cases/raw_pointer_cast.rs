use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _pointer = &out[0] as *const u32;
}

fn main() {}
