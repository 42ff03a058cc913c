use warpsmith::prelude::*;

#[derive(PartialEq, DeviceType)]
struct Age(u32);

impl PartialOrd for Age {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

#[kernel]
fn k() {
    assert!(Age(1) < Age(2));
}

fn main() {}
