use warpsmith::prelude::*;

#[derive(DeviceType)]
struct Meters(f32);

impl std::ops::Deref for Meters {
    type Target = f32;

    fn deref(&self) -> &f32 {
        &self.0
    }
}

fn main() {}
