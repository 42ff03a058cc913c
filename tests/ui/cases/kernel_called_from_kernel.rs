use warpsmith::prelude::*;

#[kernel]
fn child() {}

#[kernel]
fn k(out: &mut [u32]) {
    let _ = child();
    out[0] = 1;
}

fn main() {}
