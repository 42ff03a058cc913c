use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = ptx!("mov.u32 {out}, %clock;", else 0);
}

fn main() {}
