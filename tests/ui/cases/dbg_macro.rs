use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    dbg!(out[0]);
}

fn main() {}
