use warpsmith::prelude::*;

#[kernel]
fn k(from: &[u32], to: &mut [u32]) {
    to[0] = from[0];
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let (from, mut to) = (dev.zeros::<u32>(4)?, dev.zeros::<u32>(4)?);
    let launch = k(&from, &mut to);
    drop(from);
    launch.launch(&dev, 1)?;
    Ok(())
}
