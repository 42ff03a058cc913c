use warpsmith::prelude::*;

#[kernel]
fn clear() {
    shared::array::<Option<bool>, 32>()[0] = None;
}

fn main() {}
