use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _text = format!("{}", out[0]);
}

fn main() {}
