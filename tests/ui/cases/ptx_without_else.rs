use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = unsafe { ptx!("mov.u32 {out}, %clock;") };
}

fn main() {}
