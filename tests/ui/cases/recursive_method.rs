use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

#[device]
impl Point {
    fn shrink(&mut self) {
        if self.x > 0 {
            self.x -= 1;
            self.shrink();
        }
    }
}

fn main() {}
