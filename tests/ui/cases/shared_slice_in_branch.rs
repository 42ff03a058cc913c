use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    if out[0] == 0 {
        out[1] = shared::slice::<u32>(4)[0];
    }
}

fn main() {}
