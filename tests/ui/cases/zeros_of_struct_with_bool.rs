use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Cell {
    alive: bool,
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    dev.zeros::<Cell>(4)?;
    Ok(())
}
