use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    out[0] = unsafe { ptx!("not.b32 {out}, {a.2};", a = [out[1], out[2]], else !a[1]) };
}

fn main() {}
