use warpsmith::prelude::*;

#[derive(DeviceType)]
enum Void {}

fn main() {}
