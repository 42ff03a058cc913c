use warpsmith::prelude::*;

struct Guard;

#[device]
impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
