use warpsmith::prelude::*;

#[kernel]
fn k() {
    let _pause = std::time::Duration::ZERO;
}

fn main() {}
