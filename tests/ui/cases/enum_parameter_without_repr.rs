use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
enum Mode {
    Fast,
    Exact,
}

#[kernel]
fn k(mode: Mode, out: &mut [u32]) {
    out[0] = mode as u32;
}

fn main() {}
