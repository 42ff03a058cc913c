use warpsmith::prelude::*;

#[kernel]
fn k(f: impl Fn(u32) -> u32, out: &mut [u32]) {
    out[0] = f(1);
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros::<u32>(4)?;
    k(device_fn!(|x: f32| x), &mut out).launch(&dev, 1)?;
    Ok(())
}
