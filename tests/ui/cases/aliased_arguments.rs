use warpsmith::prelude::*;

#[kernel]
fn k(from: &[u32], to: &mut [u32]) {
    to[0] = from[0];
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let mut items = dev.zeros::<u32>(4)?;
    k(&items, &mut items).launch(&dev, 1)?;
    Ok(())
}
