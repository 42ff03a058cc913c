use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Point {
    fn min(self, other: Self) -> u32 {
        self.x.min(other.x)
    }
}

#[kernel]
fn k(point: Point, out: &mut [u32]) {
    out[0] = point.min(point);
}

fn main() {}
