use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _text = out[0].to_string();
}

fn main() {}
