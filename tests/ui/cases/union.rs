use warpsmith::prelude::*;

#[derive(DeviceType)]
union Bits {
    int: u32,
    float: f32,
}

fn main() {}
