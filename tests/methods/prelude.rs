//! The library's methods and those of the user's traits keep out of each other's way.

use half::f16;
use warpsmith::prelude::*;

use crate::compare::{Operands, compare};

/// Names that `Num` and `Float` have too.
#[device]
trait Rival: Copy {
    const ZERO: u8 = 7;

    fn abs(self) -> u8 {
        1
    }
    fn sqrt(self) -> u8 {
        2
    }
    fn cast(self) -> u8 {
        3
    }
    fn is_power_of_two(self) -> u8 {
        4
    }
}

#[device]
impl Rival for u32 {}
#[device]
impl Rival for i32 {}
#[device]
impl Rival for f32 {}
#[device]
impl Rival for f16 {}

#[device]
fn relu<T: Num>(x: T) -> T {
    x.max(T::ZERO)
}

#[device]
fn least<T: Int>(a: T, b: T) -> T {
    a.min(b).clamp(T::MIN, T::MAX)
}

probe! {
    Rivals[] for i32, |case| {
        let (signed, unsigned) = (case.value, case.value as u32);
        let (single, half) = (case.value as f32, f16::from_f32(case.value as f32));
    }
    ((signed.abs(), single.abs()), (unsigned.abs(), half.abs()));
    ((signed.sqrt(), single.sqrt()), half.sqrt());
    (signed.is_power_of_two(), unsigned.is_power_of_two());
    ((single.cast(), f32::ZERO), f16::abs(half));
    (unsigned.min(4), (&signed).max(&4));
    ((relu(signed), relu(single)), (relu(half), least(signed, 4)));
}

#[test]
fn the_prelude_leaves_host_code_alone() {
    let (typed, inferred) = (3u32, 3);
    assert_eq!((typed.min(4), inferred.max(4), (-2.0f32).abs()), (3, 4, 2.0));
    assert_eq!((3u32.abs(), f16::ONE.sqrt(), 1f32.cast(), f32::ZERO), (1, 2, 3, 7));
}

#[test]
fn a_kernel_picks_the_method_that_the_host_picks() {
    let value = vec![-9, 0, 16];
    compare::<i32, Rivals>(Operands { value, rhs: vec![0], addend: vec![0], n: vec![0] });
}

mod unrelated_traits {
    use warpsmith::prelude::*;

    #[allow(dead_code)]
    trait HostOnly: Sized {
        fn abs(self) -> Self {
            unimplemented!()
        }
        fn min(self, _: Self) -> Self {
            unimplemented!()
        }
    }
    impl HostOnly for f32 {}

    // One macro, so that both kernels have the same lines.
    macro_rules! kernels {
        ($($module:ident { $($import:item)? })*) => {$(
            mod $module {
                $($import)?
                #[warpsmith::kernel]
                pub fn limit(values: &mut [f32]) {
                    values[0] = values[0].abs().min(1.0);
                }
            }
        )*};
    }
    kernels!(alone {} beside { #[allow(unused_imports)] use super::HostOnly; });

    #[test]
    fn change_nothing_in_the_generated_code() -> warpsmith::Result<()> {
        let mut values = Device::auto()?.zeros::<f32>(1)?;
        let alone = alone::limit(&mut values).cuda_source()?;
        assert_eq!(beside::limit(&mut values).cuda_source()?, alone);
        Ok(())
    }
}
