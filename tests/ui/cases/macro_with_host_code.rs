use warpsmith::prelude::*;

#[device]
macro_rules! one {
    () => {
        1
    };
}

#[device]
macro_rules! listed {
    ($value:expr) => {
        vec![$value].len()
    };
}

#[kernel]
fn k(out: &mut [usize]) {
    out[0] = one!();
    out[1] = listed!(one!());
}

fn main() {}
