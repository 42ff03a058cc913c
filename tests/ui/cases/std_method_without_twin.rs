use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out.sort_by_cached_key(|x| *x);
}

fn main() {}
