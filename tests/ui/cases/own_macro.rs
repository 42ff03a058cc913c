use warpsmith::prelude::*;

macro_rules! one {
    () => {
        1
    };
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = one!();
}

fn main() {}
