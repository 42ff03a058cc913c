use warpsmith::prelude::*;

#[device]
trait Shape {
    fn sides(&self) -> u32 {
        0
    }
}

impl Shape for f32 {
    fn sides(&self) -> u32 {
        4
    }
}

fn main() {}
