use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let flags = shared::array::<bool, 32>();
    out[0] = flags[0] as u32;
}

fn main() {}
