use warpsmith::prelude::*;

#[kernel]
fn k() -> u32 {
    1
}

fn main() {}
