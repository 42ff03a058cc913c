use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Point {
    fn norm(&self) -> u32 {
        self.x
    }
}

#[kernel]
fn k(point: Point, out: &mut [u32]) {
    out[0] = point.norm();
}

fn main() {}
