use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Point {
    #[kernel]
    fn k(&self) {}
}

fn main() {}
