use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = unsafe { ptx!("cvt.u32.u8 {out}, {a};", a = 1u8, else a as u32) };
}

fn main() {}
