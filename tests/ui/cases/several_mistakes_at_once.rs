use warpsmith::prelude::*;

fn lookup(x: u32) -> u32 {
    x
}

#[kernel]
fn k(out: &mut [u32]) {
    let _items = vec![1];
    let _future = async {};
    out[0] = lookup(1);
    out.sort_by_cached_key(|x| *x);
}

fn main() {}
