//! A use of each macro, with whatever names the crate's root has imported.

use super::*;

#[derive(Clone, Copy, PartialEq, DeviceType)]
struct Weight(u32);

#[derive(DeviceType, Arguments)]
struct Scales<'a> {
    weights: &'a [Weight],
}

#[device]
mod weighing {
    #[allow(unused_imports, reason = "only the prelude has a name that the macros need")]
    use crate::*;

    pub trait Weigh {
        fn weigh(&self) -> u32;
    }

    impl Weigh for super::Weight {
        fn weigh(&self) -> u32 {
            #[cfg(test)]
            return self.0.max(2);
        }
    }

    impl std::ops::Neg for super::Weight {
        type Output = Self;

        fn neg(self) -> Self {
            Self(10 - self.0)
        }
    }
}
use weighing::Weigh;

#[kernel]
fn weigh(scales: Scales<'_>, adjust: impl Fn(u32) -> u32, out: &mut [u32]) {
    let weight = scales.weights[thread::global_id()];
    assert!(weight != Weight(0));
    own_item!(out) = adjust((-weight).weigh());
}

#[kernel]
fn weigh_later(scales: Scales<'_>, adjust: impl Fn(u32) -> u32, out: &mut [u32]) {
    weigh(scales, adjust, out).spawn(Grid::new(1, 2));
}

#[test]
fn every_macro_works() -> Result<()> {
    let dev = Device::auto()?;
    let (weights, mut out, k) = (dev.upload(&[Weight(9), Weight(3)])?, dev.zeros(2)?, 100u32);
    let adjust = device_fn!(move |x: u32| x.wrapping_add(k));
    weigh_later(ScalesArgs { weights: &weights }, adjust, &mut out)
        .launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [102, 107]);
    Ok(())
}
