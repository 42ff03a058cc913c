use warpsmith::prelude::*;

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    dev.zeros::<char>(4)?;
    Ok(())
}
