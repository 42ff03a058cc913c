use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl std::ops::Add for Point {
    type Output = u32;

    fn add(self, other: Self) -> u32 {
        self.x + other.x
    }
}

#[kernel]
fn k(point: Point, out: &mut [u32]) {
    out[0] = point + point;
}

fn main() {}
