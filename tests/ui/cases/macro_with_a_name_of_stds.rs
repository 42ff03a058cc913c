#[warpsmith::device]
#[macro_export]
macro_rules! vec {
    ($x:expr) => {
        [$x; 3]
    };
}

fn main() {}
