use warpsmith::prelude::*;

#[kernel]
fn k(_times: &[std::time::Duration]) {}

fn main() {}
