use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let f = if out[0] == 0 { |x: u32| x } else { |x: u32| x + 1 };
    out[0] = f(1);
}

fn main() {}
