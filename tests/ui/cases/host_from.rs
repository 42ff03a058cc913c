use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl From<u32> for Point {
    fn from(x: u32) -> Self {
        Self { x }
    }
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = Point::from(1).x;
}

fn main() {}
