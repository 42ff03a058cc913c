use warpsmith::prelude::*;

#[kernel]
fn clear(mut x: NdSliceMut<'_, f32, 2>) {
    x[[0, 0]] = 0.0;
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    clear(&mut dev.zeros::<f32>(4)?).launch(&dev, 1)?;
    let x = Array::<f32>::zeros(&dev, &[1, 2])?;
    clear(x.broadcast_to(&[2, 2])).launch(&dev, 1)
}
