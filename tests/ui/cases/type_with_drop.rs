use warpsmith::prelude::*;

#[derive(DeviceType)]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
