use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

macro_rules! getter {
    () => {};
}

#[device]
impl Point {
    getter!();
}

fn main() {}
