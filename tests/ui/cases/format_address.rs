use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [u32]) {
    println!("{:p}", &out[0]);
}

fn main() {}
