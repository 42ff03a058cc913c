use warpsmith::prelude::*;

#[device]
fn halves(n: u32) -> (impl Iterator<Item = u32>, u32) {
    (0..n / 2, n)
}

fn main() {}
