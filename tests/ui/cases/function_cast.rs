use warpsmith::prelude::*;

#[device]
fn one() -> u32 {
    1
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = one as usize as u32;
}

fn main() {}
