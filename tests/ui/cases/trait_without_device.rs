use warpsmith::prelude::*;

trait Shape {
    fn sides(&self) -> u32;
}

#[device]
impl Shape for f32 {
    fn sides(&self) -> u32 {
        4
    }
}

fn main() {}
