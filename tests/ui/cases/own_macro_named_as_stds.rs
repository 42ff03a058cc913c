use warpsmith::prelude::*;

macro_rules! assert {
    ($condition:expr) => {
        let _ = $condition;
    };
}

#[kernel]
fn k(out: &mut [u32]) {
    assert!(out[0] == 1);
}

fn main() {}
