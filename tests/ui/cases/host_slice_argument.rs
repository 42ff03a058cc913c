use warpsmith::prelude::*;

#[kernel]
fn k(from: &[u32], to: &mut [u32]) {
    to[0] = from[0];
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let mut to = dev.zeros::<u32>(4)?;
    k(&[1, 2], &mut to).launch(&dev, 1)?;
    Ok(())
}
