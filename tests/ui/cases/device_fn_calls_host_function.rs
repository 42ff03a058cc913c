use warpsmith::prelude::*;

fn double(x: u32) -> u32 {
    2 * x
}

fn main() {
    let _ = device_fn!(|x: u32| double(x));
}
