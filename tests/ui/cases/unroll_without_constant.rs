use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    #[unroll = 4]
    for i in 0..4 {
        out[i] = 1;
    }
}

fn main() {}
