use warpsmith::prelude::*;

#[device]
struct Point;

fn main() {}
