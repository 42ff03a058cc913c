use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    #[cfg(true)]
    out[0] += 1;
}

fn main() {}
