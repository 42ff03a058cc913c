use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    #[cfg(test)]
    let _size = 1;
    out[0] = 1;
}

fn main() {}
