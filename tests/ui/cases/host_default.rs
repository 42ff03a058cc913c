use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Default for Point {
    fn default() -> Self {
        Self { x: 1 }
    }
}

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = Point::default().x;
}

fn main() {}
