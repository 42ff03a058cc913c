use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: u32,
}

impl Point {
    #[device]
    fn x(&self) -> u32 {
        self.x
    }
}

fn main() {}
