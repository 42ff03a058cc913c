use warpsmith::prelude::*;

#[kernel]
fn k(mut next: impl FnMut() -> u32, out: &mut [u32]) {
    out[0] = next();
}

fn main() {}
