use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Name {
    bytes: &'static [u8],
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    dev.upload(&[Name { bytes: b"a" }])?;
    Ok(())
}
