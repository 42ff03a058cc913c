//! Whether a type sorts as a `SortKey`, by the bits of its derived `Ord`, or by comparing.
//!
//! Stable Rust cannot prefer one `impl` to another. So each type names its path, which
//! `#[derive(DeviceType)]` finds out with a [`Probe`]. The derive does so with or without the `sort`
//! feature, since any crate in a build can turn that on.

use std::cmp::Reverse;
use std::marker::PhantomData;
use std::num::Wrapping;

use warpsmith_macros::DeviceType;

use crate::code::each_tuple;

/// The path of a sort key, or else of a type that is compared. It also serves as a yes or a no.
#[derive(DeviceType)]
pub struct Path<const IS_SORT_KEY: bool>;

/// The path of a type that is no sort key, but derives `Ord` from fields whose bits are in their order.
#[derive(DeviceType)]
pub struct Derived;

pub trait HasPath {
    type SortPath: Join;
    /// Whether it has bits that are in the order of its `Ord`. A user's `SortKey` may disagree with that.
    type OrdHasBits: Join;
}

/// A compound has bits if all its parts do.
pub trait Join {
    type HasBits: Join;
    type With<Other: Join>: Join;
    /// The path of a type that derives `Ord`, if this says whether its fields have bits.
    type OfDerived: Join;
}

impl Join for Path<true> {
    type HasBits = Self;
    type With<Other: Join> = Other;
    type OfDerived = Derived;
}

impl Join for Path<false> {
    type HasBits = Self;
    type With<Other: Join> = Self;
    type OfDerived = Self;
}

impl Join for Derived {
    type HasBits = Path<true>;
    type With<Other: Join> = Other;
    type OfDerived = Self;
}

macro_rules! joined {
    () => { Path<true> };
    ($first:ty $(, $rest:ty)*) => { <<$first as Join>::HasBits as Join>::With<joined!($($rest),*)> };
}

macro_rules! compound_path {
    ([$($generics:tt)*] $ty:ty: $($part:ident)*) => {
        impl<$($part: HasPath,)* $($generics)*> HasPath for $ty {
            type SortPath = joined!($($part::SortPath),*);
            type OrdHasBits = joined!($($part::OrdHasBits),*);
        }
    };
    ($($index:tt $part:ident)*) => { compound_path!([] ($($part,)*): $($part)*); };
}
each_tuple!(compound_path);
compound_path!([const N: usize] [K; N]: K);
compound_path!([] Option<K>: K);
compound_path!([] Reverse<K>: K);
compound_path!([] Wrapping<K>: K);

impl HasPath for () {
    type SortPath = Path<false>;
    type OrdHasBits = Path<false>;
}

impl<T: ?Sized> HasPath for PhantomData<T> {
    type SortPath = Path<false>;
    type OrdHasBits = Path<false>;
}

/// The paths of a user's type, by whether it is a sort key and whether its derived `Ord` has `Bits`.
pub trait Choice<Bits> {
    type SortPath: Join;
    type OrdHasBits: Join;
}

impl<Bits> Choice<Bits> for Path<true> {
    type SortPath = Self;
    type OrdHasBits = Path<false>;
}

impl<Bits: Join> Choice<Bits> for Path<false> {
    type SortPath = Bits::OfDerived;
    type OrdHasBits = Bits;
}

/// For a concrete type, an inherent `IS_SORT_KEY` hides that of [`Unprobed`] if `T` is a sort key.
pub struct Probe<T>(PhantomData<T>);

pub trait Unprobed {
    const IS_SORT_KEY: bool = false;
}

impl<T> Unprobed for Probe<T> {}

/// Keeps its items only with the `sort` feature.
#[cfg(feature = "sort")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_sorting {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "sort"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_sorting {
    ($($items:tt)*) => {};
}
