use warpsmith::prelude::*;

fn main() -> warpsmith::Result<()> {
    let mut x = Array::<f32>::zeros(&Device::auto()?, &[2, 2])?;
    x.assign(&x + x.transpose())
}
