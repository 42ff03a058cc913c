//! The twins of `Option`, `Ordering` and `bool`.

use std::cmp::Ordering;

use warpsmith_macros::{intrinsic, twins};

use crate::code::{DeviceType, Header, Pointee};
use crate::lang::ops;

const HEADER: &Header = &Header { name: "option.h", text: include_str!("option.h"), needs: &[] };

#[twins(OptionTwins, inherent)]
impl<T> Option<T> {
    #[cuda(none, "ws::peel($0).is_some")]
    fn is_some(&self) -> bool;
    #[cuda(none, "(!ws::peel($0).is_some)")]
    fn is_none(&self) -> bool;
    #[cuda(none, "ws::option::map_or($0, false, $1)")]
    fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool;
    #[cuda(none, "ws::option::map_or($0, true, $1)")]
    fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool;
    #[cuda(none, "ws::option::as_ref($0)")]
    fn as_ref(&self) -> Option<&T>;
    #[cuda(none, "ws::option::as_ref($0)")]
    fn as_mut(&mut self) -> Option<&mut T>;

    #[cuda(none, "ws::option::unwrap($0, $site)")]
    fn unwrap(self) -> T;
    #[cuda(none, "ws::option::expect($0, $1, $site)")]
    fn expect(self, message: &str) -> T;
    #[cuda(none, "ws::option::unwrap_or($0, $1)")]
    fn unwrap_or(self, default: T) -> T;
    #[cuda(none, "ws::option::unwrap_or_else($0, $1)")]
    fn unwrap_or_else<F: FnOnce() -> T>(self, f: F) -> T;
    #[cuda(none, "ws::option::unwrap_unchecked($0)")]
    unsafe fn unwrap_unchecked(self) -> T;

    #[cuda(none, "ws::option::map($0, $1)")]
    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U>;
    #[cuda(none, "ws::option::map_or<$U>($0, $1, $2)")]
    fn map_or<U: DeviceType, F: FnOnce(T) -> U>(self, default: U, f: F) -> U;
    #[cuda(none, "ws::option::map_or_else<$U>($0, $1, $2)")]
    fn map_or_else<U: DeviceType, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, f: F)
    -> U;
    #[cuda(none, "ws::option::filter($0, $1)")]
    fn filter<P: FnOnce(&T) -> bool>(self, predicate: P) -> Option<T>;
    #[cuda(none, "ws::option::both($0, $1)")]
    fn and<U>(self, other: Option<U>) -> Option<U>;
    #[cuda(none, "ws::option::and_then($0, $1)")]
    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U>;
    #[cuda(none, "ws::option::either($0, $1)")]
    fn or(self, other: Option<T>) -> Option<T>;
    #[cuda(none, "ws::option::or_else($0, $1)")]
    fn or_else<F: FnOnce() -> Option<T>>(self, f: F) -> Option<T>;
    #[cuda(none, "ws::option::only($0, $1)")]
    fn xor(self, other: Option<T>) -> Option<T>;
    #[cuda(none, "ws::option::zip($0, $1)")]
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)>;

    #[cuda(none, "ws::option::take($0)")]
    fn take(&mut self) -> Option<T>;
    #[cuda(none, "ws::option::replace($0, $1)")]
    fn replace(&mut self, value: T) -> Option<T>;
    #[cuda(none, "ws::option::get_or_insert($0, $1)")]
    fn get_or_insert(&mut self, value: T) -> &mut T;

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(error),
        }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error()) }
    }

    fn inspect<F: FnOnce(&T)>(self, f: F) -> Option<T> {
        if let Some(value) = &self {
            f(value);
        }
        self
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = None;
        self.get_or_insert(value)
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, make: F) -> &mut T {
        if let Some(value) = self { value } else { self.get_or_insert(make()) }
    }

    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: DeviceType + ops::Default,
    {
        self.get_or_insert_with(|| T::default())
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, predicate: P) -> Option<T> {
        if self.as_mut().is_some_and(predicate) { self.take() } else { None }
    }

    fn as_slice(&self) -> &[T] {
        if let Some(value) = self { alone(value) } else { Default::default() }
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        if let Some(value) = self { alone_mut(value) } else { Default::default() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: DeviceType + ops::Default,
    {
        match self {
            Some(value) => value,
            None => T::default(),
        }
    }
}

#[intrinsic(none, "$Return($0.target, 1)")]
fn alone<T: DeviceType>(value: &T) -> &[T] {
    std::slice::from_ref(value)
}

#[intrinsic(none, "$Return($0.target, 1)")]
fn alone_mut<T: DeviceType>(value: &mut T) -> &mut [T] {
    std::slice::from_mut(value)
}

#[twins(OptionRefTwins, inherent)]
impl<'a, T> Option<&'a T> {
    #[cuda(none, "ws::option::copied($0)")]
    fn copied(self) -> Option<T>
    where
        T: Copy;
    #[cuda(none, "ws::option::map($0, $clone)")]
    fn cloned(self) -> Option<T>
    where
        T: ops::Clone;
}

#[twins(OptionMutTwins, inherent)]
impl<'a, T> Option<&'a mut T> {
    #[cuda(none, "ws::option::copied($0)")]
    fn copied(self) -> Option<T>
    where
        T: Copy;
    #[cuda(none, "ws::option::map($0, $clone)")]
    fn cloned(self) -> Option<T>
    where
        T: ops::Clone;
}

#[twins(NestedOptionTwins, inherent)]
impl<T> Option<Option<T>> {
    #[cuda(none, "ws::option::flatten($0)")]
    fn flatten(self) -> Option<T>;
}

// A kernel's only types with `Deref` are references.
#[twins(OptionDerefTwins)]
impl<'a, T: ?Sized + Pointee> Option<&'a T> {
    fn as_deref(&self) -> Option<&T> {
        *self
    }
}

#[twins(OptionDerefMutTwins)]
impl<'a, T: ?Sized + Pointee> Option<&'a mut T> {
    fn as_deref(&self) -> Option<&T> {
        if let Some(target) = self { Some(&**target) } else { None }
    }

    fn as_deref_mut(&mut self) -> Option<&mut T> {
        if let Some(target) = self { Some(&mut **target) } else { None }
    }
}

#[twins(OptionPairTwins, inherent)]
impl<T, U> Option<(T, U)> {
    fn unzip(self) -> (Option<T>, Option<U>) {
        if let Some((a, b)) = self { (Some(a), Some(b)) } else { (None, None) }
    }
}

#[twins(OptionResultTwins, inherent)]
impl<T, E> Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        if let Some(result) = self { result.map(Some) } else { Ok(None) }
    }
}

#[twins(OrderingTwins, inherent)]
impl Ordering {
    #[cuda(none, "ws::ordering::is_eq($0)")]
    fn is_eq(self) -> bool;
    #[cuda(none, "ws::ordering::is_ne($0)")]
    fn is_ne(self) -> bool;
    #[cuda(none, "ws::ordering::is_lt($0)")]
    fn is_lt(self) -> bool;
    #[cuda(none, "ws::ordering::is_le($0)")]
    fn is_le(self) -> bool;
    #[cuda(none, "ws::ordering::is_gt($0)")]
    fn is_gt(self) -> bool;
    #[cuda(none, "ws::ordering::is_ge($0)")]
    fn is_ge(self) -> bool;
    #[cuda(none, "ws::ordering::reverse($0)")]
    fn reverse(self) -> Ordering;
    #[cuda(none, "ws::ordering::then($0, $1)")]
    fn then(self, other: Ordering) -> Ordering;
    #[cuda(none, "ws::ordering::then_with($0, $1)")]
    fn then_with<F: FnOnce() -> Ordering>(self, f: F) -> Ordering;
}

#[twins(BoolTwins, inherent)]
impl bool {
    #[cuda(none, "ws::option::then($0, $1)")]
    fn then<T, F: FnOnce() -> T>(self, f: F) -> Option<T>;
    #[cuda(none, "ws::option::then_some($0, $1)")]
    fn then_some<T>(self, value: T) -> Option<T>;
}
