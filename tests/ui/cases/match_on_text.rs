use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = match "a" {
        "a" => 1,
        _ => 2,
    };
}

fn main() {}
