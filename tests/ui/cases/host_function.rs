use warpsmith::prelude::*;

fn lookup(x: u32) -> u32 {
    x
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = lookup(1);
}

fn main() {}
