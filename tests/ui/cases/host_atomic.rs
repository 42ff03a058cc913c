use warpsmith::prelude::*;

static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);

#[kernel]
fn k(out: &mut [u32]) {
    let _count = &COUNT;
    out[0] = 1;
}

fn main() {}
