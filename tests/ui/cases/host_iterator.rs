use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Iterator for Point {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.x.checked_sub(1)
    }
}

#[kernel]
fn k(point: Point, out: &mut [u32]) {
    for x in point {
        out[0] = x;
    }
}

fn main() {}
