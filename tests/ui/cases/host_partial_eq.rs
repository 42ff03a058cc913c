use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl PartialEq for Point {
    fn eq(&self, other: &Self) -> bool {
        self.x % 2 == other.x % 2
    }
}

#[kernel]
fn k(point: Point) {
    assert!(point == point);
}

fn main() {}
