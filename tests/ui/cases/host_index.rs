use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl std::ops::Index<usize> for Point {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        &self.x
    }
}

#[kernel]
fn k(point: Point, out: &mut [u32]) {
    out[0] = point[0];
}

fn main() {}
