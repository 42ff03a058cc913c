use warpsmith::prelude::*;

mod other {
    #[warpsmith::device]
    macro_rules! one {
        () => {
            1
        };
    }
    pub(crate) use one;
}

#[kernel]
fn k(out: &mut [u32]) {
    use other::one;
    out[0] = one!();
}

fn main() {}
