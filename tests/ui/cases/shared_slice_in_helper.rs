use warpsmith::prelude::*;

#[device]
fn scratch() -> &'static mut [u32] {
    shared::slice(4)
}

fn main() {}
