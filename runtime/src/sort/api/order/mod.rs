//! What a user can ask of a sort's order.

mod applied;

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

pub use self::applied::{Compare, KeyOf, OrderOf};
use super::by_ord::ByOrd;
use crate::prelude::*;
use crate::sort::dispatch::{Bits, KeyOrder};

/// How to sort: in which direction, by what, along which axis, and with which algorithm.
///
/// Elements that tie stay as they were, when descending too, except with [`Algorithm::Quick`].
/// `CHOOSES` says that the order names its algorithm. Only such orders build the quicksort.
///
/// ```
/// use warpsmith::prelude::*;
///
/// let mut x = Device::auto()?.upload(&[21u32, 13, 11, 22])?;
/// x.sort_with(Order::descending().by_key(device_fn!(|x: u32| x % 10)))?;
/// assert_eq!(x.to_vec()?, [13, 22, 21, 11]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "an order does nothing until it is given to a sort"]
pub struct Order<K = Itself, C = Natural, const CHOOSES: bool = false> {
    key: K,
    compare: C,
    key_order: KeyOrder,
    axis: Option<usize>,
    algorithm: Algorithm,
}

/// Which sort an [`Order`] gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest stable sort. It needs up to twice the data in scratch, and may take four times.
    #[default]
    Stable,
    /// A slower, unstable quicksort, whose scratch is at most 1% of the data and a few bytes.
    ///
    /// It serves the calls that only move elements within their slice: sorts, partial sorts and
    /// `select_nth`. It gives no indices and moves no values.
    Quick,
}

/// In an [`Order`]: each element is its own key.
#[derive(Clone, Copy, Debug)]
pub struct Itself;

/// In an [`Order`]: a function gives each element's key, of type `K`.
#[derive(Clone, Copy)]
pub struct ByKey<F, K>(F, PhantomData<K>);

/// In an [`Order`]: keys have the order of their type.
#[derive(Clone, Copy, Debug)]
pub struct Natural;

/// In an [`Order`]: a function compares keys.
#[derive(Clone, Copy)]
pub struct By<F>(F);

impl Order {
    /// Least first.
    pub const fn ascending() -> Self {
        Self::new(false)
    }

    /// Greatest first.
    pub const fn descending() -> Self {
        Self::new(true)
    }

    const fn new(descending: bool) -> Self {
        Self {
            key: Itself,
            compare: Natural,
            key_order: KeyOrder { descending, bits: None },
            axis: None,
            algorithm: Algorithm::Stable,
        }
    }
}

impl<C, const CHOOSES: bool> Order<Itself, C, CHOOSES> {
    /// Sorts by `key(element)`. It is called at least once for each element.
    pub fn by_key<T, K, F: DeviceFn<fn(T) -> K>>(self, key: F) -> Order<ByKey<F, K>, C, CHOOSES> {
        let Self { compare, key_order, axis, algorithm, .. } = self;
        Order { key: ByKey(key, PhantomData), compare, key_order, axis, algorithm }
    }
}

impl<K, const CHOOSES: bool> Order<K, Natural, CHOOSES> {
    /// Sorts by a comparator of the elements, or of their keys if there is a [`by_key`](Order::by_key).
    ///
    /// With an inconsistent comparator, the sort still ends and loses no element.
    pub fn by<T, F: DeviceFn<fn(T, T) -> Ordering>>(self, compare: F) -> Order<K, By<F>, CHOOSES> {
        let Self { key, key_order, axis, algorithm, .. } = self;
        Order { key, compare: By(compare), key_order, axis, algorithm }
    }

    /// Sorts by the `Ord` of the elements or of their keys, for generic code that has only that bound.
    pub fn by_ord(self) -> Order<K, ByOrd, CHOOSES> {
        let Self { key, key_order, axis, algorithm, .. } = self;
        Order { key, compare: ByOrd, key_order, axis, algorithm }
    }
}

impl<K, C, const CHOOSES: bool> Order<K, C, CHOOSES> {
    /// Sorts an array along this axis, not its last.
    pub const fn axis(mut self, axis: usize) -> Self {
        self.axis = Some(axis);
        self
    }

    /// Compares only these bits of each key, counted from the least significant.
    ///
    /// They are the bits of an unsigned integer with the key's order: a signed integer's top bit is
    /// inverted, a float's is too if it is positive and all are if it is negative, a NaN is all ones,
    /// and the last field of a tuple has the lowest bits.
    pub const fn bits(mut self, bits: Range<u32>) -> Self {
        self.key_order.bits = Some(Bits::new(bits));
        self
    }

    /// Sorts with this algorithm.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let mut x = Device::auto()?.upload(&[2i64, 9, -4])?;
    /// x.sort_with(Order::descending().algorithm(Algorithm::Quick))?;
    /// assert_eq!(x.to_vec()?, [9, 2, -4]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub const fn algorithm(self, algorithm: Algorithm) -> Order<K, C, true>
    where
        K: Copy,
        C: Copy,
    {
        let Self { key, compare, key_order, axis, .. } = self;
        Order { key, compare, key_order, axis, algorithm }
    }
}

impl<F, K> fmt::Debug for ByKey<F, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ByKey(..)")
    }
}

impl<F> fmt::Debug for By<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("By(..)")
    }
}
