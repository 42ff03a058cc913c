use warpsmith::prelude::*;

#[kernel]
async fn k() {}

fn main() {}
