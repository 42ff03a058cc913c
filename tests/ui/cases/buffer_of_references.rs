use warpsmith::prelude::*;

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    dev.upload(&[&1u32])?;
    Ok(())
}
