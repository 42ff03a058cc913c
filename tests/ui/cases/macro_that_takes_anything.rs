use warpsmith::prelude::*;

macro_rules! quiet {
    ($($anything:tt)*) => {};
}

#[kernel]
fn k(out: &mut [u32]) {
    quiet!("thread {}", 0);
    out[0] = 1;
}

fn main() {}
