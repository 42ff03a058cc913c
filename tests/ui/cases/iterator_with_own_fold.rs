use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Countdown(u32);

#[device]
impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn fold<B, F: FnMut(B, u32) -> B>(self, first: B, _: F) -> B {
        first
    }
}

fn main() {}
