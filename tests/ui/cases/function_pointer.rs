use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let f: fn(u32) -> u32 = |x| x + 1;
    out[0] = f(1);
}

fn main() {}
