// What every macro of warpsmith-macros 0.0.7 would put before its item.
warpsmith::__private::expect_version!("0.0.7");

fn main() {}
