use warpsmith::prelude::*;

#[device]
async fn fetch() {}

fn main() {}
