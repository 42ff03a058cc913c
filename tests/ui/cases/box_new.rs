use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let boxed = Box::new(1);
    out[0] = *boxed;
}

fn main() {}
