use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let _parsed: Result<u32, ()> = Ok(out[0]);
}

fn main() {}
