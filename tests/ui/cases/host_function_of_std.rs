use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = std::process::id();
}

fn main() {}
