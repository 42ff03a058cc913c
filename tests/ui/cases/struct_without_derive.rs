use warpsmith::prelude::*;

struct Point {
    x: u32,
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = Point { x: 1 }.x;
}

fn main() {}
