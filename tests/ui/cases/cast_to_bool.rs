use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    mem::cast_mut::<u32, bool>(out)[0] = true;
}

fn main() {}
