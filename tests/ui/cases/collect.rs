use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _squares: Vec<u32> = (0..4).map(|i| i * i).collect();
    out[0] = 1;
}

fn main() {}
