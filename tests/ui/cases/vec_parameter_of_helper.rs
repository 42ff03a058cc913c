use warpsmith::prelude::*;

#[device]
fn first(_items: &Vec<u32>) {}

fn main() {}
