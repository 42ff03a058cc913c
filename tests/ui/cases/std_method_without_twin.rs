use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out.sort_unstable();
}

fn main() {}
