use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _text = String::from("a");
    out[0] = 1;
}

fn main() {}
