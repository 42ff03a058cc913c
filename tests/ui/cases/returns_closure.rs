use warpsmith::prelude::*;

#[device]
fn adder(n: u32) -> impl Fn(u32) -> u32 {
    move |x| x + n
}

fn main() {}
