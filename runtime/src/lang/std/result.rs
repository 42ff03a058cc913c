//! The twins of `Result`, and the conversions between integers that give one.

use std::fmt::Debug;

use warpsmith_macros::{callee, intrinsic, twins};

use super::num::{Int, NUMBER_HEADER as HEADER};
use crate::code::{Callee, DeviceType};
use crate::lang::ops;

#[twins(ResultTwins, inherent)]
impl<T, E> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn unwrap(self) -> T
    where
        E: Debug,
    {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    fn expect(self, message: &str) -> T
    where
        E: Debug,
    {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{message}: {error:?}"),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, f: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => f(error),
        }
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F) -> Result<U, E> {
        f(self?)
    }

    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Result<U, E> {
        Ok(f(self?))
    }

    fn map_err<G, F: FnOnce(E) -> G>(self, f: F) -> Result<T, G> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(f(error)),
        }
    }
}

/// The error of a conversion between integers, which holds nothing.
#[intrinsic(none, "$E{}")]
pub(super) fn out_of_range<E: DeviceType>() -> E {
    unreachable!("the host has std's own conversions")
}

#[diagnostic::do_not_recommend]
impl<T: Int, U: Int + TryFrom<T, Error: DeviceType>> ops::TryFrom<T> for U {
    const TRY_FROM: Callee = callee!(
        fn try_from(value: T) -> Result<U, U::Error> {
            let converted = value.cast::<U>();
            let is_same =
                converted.cast::<T>() == value && (converted < U::ZERO) == (value < T::ZERO);
            if is_same { Ok(converted) } else { Err(out_of_range()) }
        }
    );
}
