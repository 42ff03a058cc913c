use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = unsafe { ptx!("not.b32 {out}, {b};", a = out[1], else !a) };
}

fn main() {}
