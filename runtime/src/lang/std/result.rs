//! The twins of `Result`, and the conversions between integers that give one.

use std::fmt::Debug;

use warpsmith_macros::{callee, intrinsic, twins};

use super::num::{Int, NUMBER_HEADER as HEADER};
use crate::code::{Callee, DeviceType, Pointee};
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

    fn is_ok_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.ok().is_some_and(f)
    }

    fn is_err_and(self, f: impl FnOnce(E) -> bool) -> bool {
        self.err().is_some_and(f)
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        self.ok().map_or(default, f)
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        self.map(f).unwrap_or_else(default)
    }

    fn inspect<F: FnOnce(&T)>(self, f: F) -> Result<T, E> {
        if let Ok(value) = &self {
            f(value);
        }
        self
    }

    fn inspect_err<F: FnOnce(&E)>(self, f: F) -> Result<T, E> {
        if let Err(error) = &self {
            f(error);
        }
        self
    }

    fn unwrap_err(self) -> E
    where
        T: Debug,
    {
        self.expect_err("called `Result::unwrap_err()` on an `Ok` value")
    }

    fn expect_err(self, message: &str) -> E
    where
        T: Debug,
    {
        match self {
            Ok(value) => panic!("{message}: {value:?}"),
            Err(error) => error,
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: DeviceType + ops::Default,
    {
        self.ok().unwrap_or_default()
    }

    unsafe fn unwrap_unchecked(self) -> T {
        self.ok().unwrap_unchecked()
    }

    unsafe fn unwrap_err_unchecked(self) -> E {
        self.err().unwrap_unchecked()
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        if let Err(error) = self { Err(error) } else { other }
    }

    fn or<G>(self, other: Result<T, G>) -> Result<T, G> {
        if let Ok(value) = self { Ok(value) } else { other }
    }

    fn or_else<G, F: FnOnce(E) -> Result<T, G>>(self, f: F) -> Result<T, G> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
}

macro_rules! of_references {
    ($($Twins:ident $reference:ty;)*) => {$(
        #[twins($Twins, inherent)]
        impl<'a, T, E> Result<$reference, E> {
            fn copied(self) -> Result<T, E> where T: Copy {
                self.map(|value| *value)
            }

            fn cloned(self) -> Result<T, E> where T: ops::Clone {
                self.map(|value| Clone::clone(&*value))
            }
        }
    )*};
}
of_references! {
    ResultRefTwins &'a T;
    ResultMutTwins &'a mut T;
}

#[twins(ResultDerefTwins)]
impl<'a, T: ?Sized + Pointee, E> Result<&'a T, E> {
    fn as_deref(&self) -> Result<&T, &E> {
        self.as_ref().copied()
    }
}

#[twins(ResultDerefMutTwins)]
impl<'a, T: ?Sized + Pointee, E> Result<&'a mut T, E> {
    fn as_deref(&self) -> Result<&T, &E> {
        self.as_ref().map(|target| &**target)
    }

    fn as_deref_mut(&mut self) -> Result<&mut T, &mut E> {
        self.as_mut().map(|target| &mut **target)
    }
}

#[twins(NestedResultTwins, inherent)]
impl<T, E> Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self.unwrap_or_else(|error| Err(error))
    }
}

#[twins(ResultOptionTwins, inherent)]
impl<T, E> Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(option) => option.map(|value| Ok(value)),
            Err(error) => Some(Err(error)),
        }
    }
}

/// The error of a conversion between integers or to an array, which holds nothing.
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
