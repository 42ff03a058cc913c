use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    #[allow(unused_macros)]
    macro_rules! nothing {
        () => {};
    }
    out[0] = 1;
}

fn main() {}
