use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Length(f32);

impl std::ops::Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[kernel]
fn k(x: &mut [Length]) {
    use std::ops::Add;
    x[0] = x[1].add(x[2]);
}

fn main() {}
