use warpsmith::prelude::*;

#[derive(DeviceType)]
struct Mesh {
    points: Vec<f32>,
}

fn main() {}
