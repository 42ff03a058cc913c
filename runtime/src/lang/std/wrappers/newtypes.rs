//! Copying and comparing a `Reverse` or a `Wrapping`, as std does.

use std::cmp::{Ordering, Reverse};
use std::num::Wrapping;

use warpsmith_macros::callee;

use crate::code::{Callee, DeviceType, Supports};
use crate::lang::ops;

/// `$left` and `$right` are the operands in the order in which their contents are compared.
macro_rules! newtype {
    ($name:ident, |$this:ident, $other:ident| $left:ident, $right:ident $(, $TEST:ident $test:ident $symbol:tt)*) => {
        impl<T: ops::Clone> ops::Clone for $name<T> {
            const CLONE: Callee = callee!(fn clone(&self) -> Self { $name(Clone::clone(&self.0)) });
        }

        impl<T: ops::Default> ops::Default for $name<T> {
            const DEFAULT: Callee = callee!(fn default() -> Self { $name(<T as Default>::default()) });
        }

        impl<T: ops::PartialEq + DeviceType> ops::PartialEq for $name<T> {
            const EQ: Callee = callee!(fn eq(&self, other: &Self) -> bool { self.0 == other.0 });
        }

        impl<T: ops::PartialOrd + DeviceType> ops::PartialOrd for $name<T> {
            const PARTIAL_CMP: Callee = callee!(fn partial_cmp(&$this, $other: &Self) -> Option<Ordering> {
                PartialOrd::partial_cmp(&$left.0, &$right.0)
            });
            $(const $TEST: Callee = callee!(fn $test(&$this, $other: &Self) -> bool { $left.0 $symbol $right.0 });)*
        }

        impl<T: ops::Ord> Supports<ops::Ordered> for $name<T> {}
        impl<T: ops::Ord + DeviceType> ops::Ord for $name<T> {
            const CMP: Callee = callee!(fn cmp(&$this, $other: &Self) -> Ordering {
                Ord::cmp(&$left.0, &$right.0)
            });
        }
    };
}
newtype!(Reverse, |self, other| other, self, LT lt <, LE le <=, GT gt >, GE ge >=);
newtype!(Wrapping, |self, other| self, other);
