//! `#[device]` on a `mod`.

use std::collections::HashSet;

use warpsmith::prelude::*;

/// A trait for the host, which has a derive of its name as serde's do.
mod host {
    #[allow(unused_imports)]
    pub use other_macros::Default as Described;

    pub trait Described {
        fn described(&self) -> String;
    }
}

#[device]
mod shapes {
    #![deny(warnings)]

    use std::fmt;
    use std::hash::{Hash, Hasher};
    use std::ops::Add;

    use warpsmith::prelude::*;
    use warpsmith_suite::Measure;

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
    pub struct Square(pub u8);

    macro_rules! squared {
        ($x:expr) => {
            $x * $x
        };
    }

    pub trait Area {
        fn area(&self) -> u8;

        fn doubled(&self) -> u8 {
            inner::twice(self.area())
        }
    }

    impl Area for Square {
        fn area(&self) -> u8 {
            squared!(self.0)
        }
    }

    impl Measure<u8> for Square {
        fn length(&self) -> u8 {
            marked(self.0)
        }
    }

    impl Square {
        /// It hides `Ord`'s, as it may with a device version.
        pub fn max(self, _: Self) -> Self {
            Self(7)
        }
    }

    impl Add for Square {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 | other.0)
        }
    }

    impl fmt::Display for Square {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "a square of {}", self.0)
        }
    }

    impl Hash for Square {
        fn hash<H: Hasher>(&self, state: &mut H) {
            state.write_u8(self.0);
        }
    }

    impl super::host::Described for Square {
        fn described(&self) -> String {
            self.to_string()
        }
    }

    #[cfg(false)]
    impl Missing for Square {}

    mod inner {
        pub fn twice(x: u8) -> u8 {
            squared!(1) * x.wrapping_add(x)
        }
    }

    #[device]
    fn marked(x: u8) -> u8 {
        x / 4
    }

    #[kernel]
    pub fn areas(squares: &[Square], out: &mut [u8]) {
        out[thread::global_id()] = squares[thread::global_id()].area();
    }

    #[test]
    fn a_test_in_the_module_is_the_hosts() {
        assert_eq!(Square(2).to_string(), tests::expected());
    }

    #[cfg(all(test, not(miri)))]
    mod tests {
        pub fn expected() -> String {
            String::from("a square of 2")
        }
    }
}

use shapes::{Area, Square};
use warpsmith_suite::Measure;
use warpsmith_suite::counting::{Count, Two};

agree! {
    fn all_in_a_module_is_marked(a: u8, b: u8) -> (u8, u8, u8) {
        let sum = Square(a) + Square(b);
        (sum.doubled(), sum.length() + Two(a, b).count() as u8, sum.max(Square(a)).0)
    }
}

#[test]
fn kernels_and_the_hosts_impls_stay_as_they_are() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(2)?;
    shapes::areas(&dev.upload(&[Square(3), Square(4)])?, &mut out).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(out.to_vec()?, [9, 16]);
    assert_eq!(host::Described::described(&Square(1)), "a square of 1");
    assert_eq!(HashSet::from([Square(1), Square(1)]).len(), 1);
    Ok(())
}
