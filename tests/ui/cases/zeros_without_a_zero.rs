use std::num::NonZeroU32;

use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(u8)]
enum Die {
    One = 1,
    Two,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u8)]
enum Job {
    Running(NonZeroU32),
    Done,
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    dev.zeros::<Die>(4)?;
    dev.zeros::<Job>(4)?;
    dev.zeros::<(bool, NonZeroU32)>(4)?;
    Ok(())
}
