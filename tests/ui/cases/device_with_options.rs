use warpsmith::prelude::*;

#[device(inline)]
fn nothing() {}

fn main() {}
