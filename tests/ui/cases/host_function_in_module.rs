use warpsmith::prelude::*;

mod util {
    pub fn lookup(x: u32) -> u32 {
        x
    }
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = util::lookup(1);
}

fn main() {}
