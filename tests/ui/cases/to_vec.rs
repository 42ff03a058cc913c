use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _copy = out.to_vec();
}

fn main() {}
