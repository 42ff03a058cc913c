use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    let f: &dyn Fn() -> u32 = &|| 1;
    out[0] = f();
}

fn main() {}
