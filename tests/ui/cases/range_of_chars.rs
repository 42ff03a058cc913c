use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    for c in 'a'..'z' {
        out[0] += c as u32;
    }
}

fn main() {}
