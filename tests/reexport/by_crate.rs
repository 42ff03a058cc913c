//! Imports by name, and a macro by its path, from a library's `pub use` of the crate.

#![deny(warnings)]

use reexporter::{
    own_item,
    warpsmith::{Arguments, Device, DeviceType, Grid, Result, device, device_fn, kernel, thread},
};

mod program;

#[reexporter::warpsmith::kernel]
fn double(items: &mut [u32]) {
    items[thread::global_id()] *= 2;
}

#[test]
fn a_macro_can_be_named_by_its_path() -> Result<()> {
    let dev = Device::auto()?;
    let mut items = dev.upload(&[1, 2])?;
    double(&mut items).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(items.to_vec()?, [2, 4]);
    Ok(())
}
