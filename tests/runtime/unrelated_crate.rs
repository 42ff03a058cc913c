//! A crate whose traits also have `abs` and `min` changes nothing.

use warpsmith::prelude::*;

// One macro, so that both programs have the same lines.
macro_rules! programs {
    ($($module:ident { $($import:item)* })*) => {$(
        mod $module {
            use warpsmith::prelude::*;
            $($import)*

            #[kernel]
            fn clip(values: &mut [f32], limit: impl Fn(i32) -> i32) {
                let i = thread::global_id();
                values[i] = values[i].abs().min(limit(-9) as f32);
            }

            /// Clips a matrix and sorts it along each axis. Gives the kernel's text too.
            pub fn run(dev: &Device, values: &[f32; 12]) -> warpsmith::Result<(String, Vec<f32>)> {
                let mut matrix = dev.upload(values)?.reshape(&[3, 4])?;
                let launch = clip(&mut matrix, device_fn!(|x: i32| x.abs().min(8)));
                let source = launch.cuda_source()?;
                launch.launch(dev, Grid::new(1, 12))?;
                matrix.sort_with(Order::ascending().axis(0))?;
                matrix.sort_with(Order::ascending().axis(1))?;
                Ok((source, matrix.to_vec()?))
            }
        }
    )*};
}
programs! {
    alone {}
    beside {
        #[allow(unused_imports)]
        use num_traits::{Float as _, Signed as _, float::FloatCore as _, real::Real as _};
    }
}

#[test]
fn the_generated_code_and_the_result_are_the_same() -> warpsmith::Result<()> {
    let (dev, values) = (Device::auto()?, [-5., 2., 11., -1., 4., -7., 0., 3., -6., 10., 1., -2.]);
    let alone = alone::run(&dev, &values)?;
    assert_eq!(alone.1, [0., 1., 2., 4., 1., 2., 5., 7., 3., 6., 8., 8.]);
    assert_eq!(beside::run(&dev, &values)?, alone);
    Ok(())
}
