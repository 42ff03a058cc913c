//! A kernel's options.

use warpsmith::prelude::*;

#[kernel]
fn exact(x: &mut [f32]) {
    x[0] = x[0] * x[1] + x[2];
}

#[kernel(fast_math)]
fn fast(x: &mut [f32]) {
    x[0] = x[0] * x[1] + x[2];
}

/// The product is one part in 2^24 above 1 + 2^-11, which rounding it loses.
fn remainder(kernel: for<'l> fn(&'l mut Slice<f32>) -> Launch<'l>) -> f32 {
    let (dev, factor) = (Device::auto().unwrap(), 1.0 + 2f32.powi(-12));
    let mut x = dev.upload(&[factor, factor, -1.0 - 2f32.powi(-11)]).unwrap();
    kernel(&mut x).launch(&dev, Grid::new(1, 1)).unwrap();
    x.to_vec().unwrap()[0]
}

#[test]
fn floats_are_not_fused_unless_fast_math_allows_it() {
    assert_eq!(remainder(exact), 0.0);
    assert!([0.0, 2f32.powi(-24)].contains(&remainder(fast)));
}

#[test]
#[ignore = "needs a GPU"]
fn fast_math_fuses_on_a_gpu() {
    assert_eq!(remainder(fast), 2f32.powi(-24));
}

#[test]
fn launch_bounds_may_depend_on_generics() -> warpsmith::Result<()> {
    #[kernel(threads = 32 * WARPS, min_blocks = 2)]
    fn size<const WARPS: usize>(out: &mut [u32]) {
        atomic::max(&mut out[0], block::size());
    }
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    let launch = size::<3>(&mut out);
    assert!(launch.cuda_source()?.contains("__launch_bounds__(96, 2)"));
    launch.launch(&dev, 1)?;
    assert_eq!(out.to_vec()?, [96]);
    Ok(())
}
