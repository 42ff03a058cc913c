//! An order applied to a type of element, and the algorithm that it then gets.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Algorithm, By, ByKey, Itself, Natural, Order};
use crate::prelude::*;
use crate::sort::api::sortable::Sorter;
use crate::sort::common::axis::Axis;
use crate::sort::common::job::Comparator;
use crate::sort::common::segments::Segments;
use crate::sort::dispatch::{Bits, Job, KeyOrder};
use crate::sort::quick;
use crate::{Error, Result};

/// An [`Order`] that elements of type `T` can be sorted in.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an order for `{T}`",
    note = "start from `Order::ascending()` or `Order::descending()`"
)]
pub trait OrderOf<T>: Copy {
    #[doc(hidden)]
    type Key: DeviceData;

    #[doc(hidden)]
    fn is_quick(self) -> bool;

    #[doc(hidden)]
    fn key_order(self) -> KeyOrder;

    /// Refuses bits that the key does not have, and gives the axis if one is named.
    #[doc(hidden)]
    fn checked_axis(self) -> Result<Option<usize>>;

    #[doc(hidden)]
    #[allow(clippy::type_complexity, reason = "an alias cannot hold `impl`")]
    fn comparator(
        self,
    ) -> Comparator<
        impl DeviceFn<fn(T) -> Self::Key>,
        impl DeviceFn<fn(Self::Key, Self::Key) -> Ordering>,
    >;

    /// A quicker [`comparator`](Self::comparator), unless the order names bits.
    #[doc(hidden)]
    #[allow(clippy::type_complexity, reason = "an alias cannot hold `impl`")]
    fn whole_comparator(
        self,
    ) -> Option<
        Comparator<
            impl DeviceFn<fn(T) -> Self::Key>,
            impl DeviceFn<fn(Self::Key, Self::Key) -> Ordering>,
        >,
    >;

    #[doc(hidden)]
    fn run(self, job: impl Job<T>) -> Result<()>;

    /// Only for an order that [`is_quick`](Self::is_quick). With an axis, the segments lie along it.
    #[doc(hidden)]
    fn quicksort(
        self,
        keys: &mut Slice<T>,
        layout: (Segments, Option<Axis>),
        ranks: Range<usize>,
    ) -> Result<()>;
}

impl<T: DeviceData, K: KeyOf<T>, C: Compare<K::Key>, const CHOOSES: bool> OrderOf<T>
    for Order<K, C, CHOOSES>
{
    type Key = K::Key;

    fn is_quick(self) -> bool {
        self.algorithm == Algorithm::Quick
    }

    fn key_order(self) -> KeyOrder {
        self.key_order
    }

    fn checked_axis(self) -> Result<Option<usize>> {
        let Some(Bits { start, end, .. }) = self.key_order.bits else { return Ok(self.axis) };
        let problem = match C::WIDTH {
            None => "only a sort key has bits, and this order compares".into(),
            Some(width) if end > width => format!("the key has {width}"),
            Some(_) if start > end => "the range is reversed".into(),
            Some(_) => return Ok(self.axis),
        };
        Err(Error::Bits { start, end, problem })
    }

    fn comparator(
        self,
    ) -> Comparator<impl DeviceFn<fn(T) -> K::Key>, impl DeviceFn<fn(K::Key, K::Key) -> Ordering>>
    {
        let Self { key, compare, key_order, .. } = self;
        Comparator {
            key: key.function(),
            compare: compare.function(key_order),
            descending: key_order.descending,
        }
    }

    fn whole_comparator(
        self,
    ) -> Option<
        Comparator<impl DeviceFn<fn(T) -> K::Key>, impl DeviceFn<fn(K::Key, K::Key) -> Ordering>>,
    > {
        let Self { key, compare, key_order, .. } = self;
        key_order.bits.is_none().then(|| Comparator {
            key: key.function(),
            compare: compare.whole(key_order),
            descending: key_order.descending,
        })
    }

    fn run(self, job: impl Job<T>) -> Result<()> {
        self.compare.sort(job, self.key, self.key_order)
    }

    fn quicksort(
        self,
        keys: &mut Slice<T>,
        layout: (Segments, Option<Axis>),
        ranks: Range<usize>,
    ) -> Result<()> {
        let sort: Quicksort<T, Self> = const {
            if CHOOSES {
                |order, keys, layout, ranks| quick::sort(keys, layout, ranks, order.comparator())
            } else {
                |_, _, _, _| unreachable!("an order that names no algorithm is stable")
            }
        };
        sort(self, keys, layout, ranks)
    }
}

type Quicksort<T, O> = fn(O, &mut Slice<T>, (Segments, Option<Axis>), Range<usize>) -> Result<()>;

#[diagnostic::on_unimplemented(message = "this order's key function does not take a `{T}`")]
pub trait KeyOf<T>: Copy {
    type Key: DeviceData;
    const IS_ITSELF: bool;

    fn function(self) -> impl DeviceFn<fn(T) -> Self::Key>;
}

impl<T: DeviceData> KeyOf<T> for Itself {
    type Key = T;
    const IS_ITSELF: bool = true;

    fn function(self) -> impl DeviceFn<fn(T) -> T> {
        device_fn!(|element: T| -> T { element })
    }
}

impl<T, K: DeviceData, F: DeviceFn<fn(T) -> K>> KeyOf<T> for ByKey<F, K> {
    type Key = K;
    const IS_ITSELF: bool = false;

    fn function(self) -> impl DeviceFn<fn(T) -> K> {
        self.0
    }
}

#[diagnostic::on_unimplemented(message = "this order cannot compare two `{K}`s")]
pub trait Compare<K>: Copy {
    /// The bits of the normalised key, if it is a sort key.
    const WIDTH: Option<u32>;

    fn function(self, key_order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering>;

    /// The function for an order that names no bits.
    fn whole(self, key_order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        self.function(key_order)
    }

    fn sort<T: DeviceData>(
        self,
        job: impl Job<T>,
        key: impl KeyOf<T, Key = K>,
        key_order: KeyOrder,
    ) -> Result<()>;
}

impl<K: Sortable> Compare<K> for Natural {
    const WIDTH: Option<u32> = K::Sorter::WIDTH;

    fn function(self, key_order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        K::Sorter::comparator(key_order)
    }

    fn whole(self, key_order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        K::Sorter::whole_comparator(key_order)
    }

    fn sort<T: DeviceData>(
        self,
        job: impl Job<T>,
        key: impl KeyOf<T, Key = K>,
        key_order: KeyOrder,
    ) -> Result<()> {
        K::Sorter::sort(job, key, key_order)
    }
}

impl<K: DeviceData, F: DeviceFn<fn(K, K) -> Ordering>> Compare<K> for By<F> {
    const WIDTH: Option<u32> = None;

    fn function(self, _: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        self.0
    }

    fn sort<T: DeviceData>(
        self,
        job: impl Job<T>,
        key: impl KeyOf<T, Key = K>,
        key_order: KeyOrder,
    ) -> Result<()> {
        job.sort_compared(Comparator {
            key: key.function(),
            compare: self.0,
            descending: key_order.descending,
        })
    }
}
