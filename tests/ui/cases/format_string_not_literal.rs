use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    println!(concat!("a", "{}"), out[0]);
}

fn main() {}
