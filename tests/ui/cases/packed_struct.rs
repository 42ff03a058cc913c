use warpsmith::prelude::*;

#[derive(DeviceType)]
#[repr(C, packed)]
struct Header(u8, u32);

fn main() {}
