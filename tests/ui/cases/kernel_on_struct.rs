use warpsmith::prelude::*;

#[kernel]
struct K;

fn main() {}
