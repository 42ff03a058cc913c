use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Point {
    fn new() -> Self {
        Self { x: 0 }
    }
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = Point::new().x;
}

fn main() {}
