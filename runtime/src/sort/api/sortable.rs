//! The order of a type: by its bits if it is a [`SortKey`], and otherwise by its `Ord`.

use std::cmp::Ordering;
use std::ops::Range;

use super::compound::KeyPart;
use super::key::{SortKey, compare_bits, width};
use super::order::KeyOf;
use crate::Result;
use crate::lang::ops;
use crate::prelude::*;
use crate::sort::common::job::Comparator;
use crate::sort::dispatch::{Job, KeyOrder};
use crate::sort_path::{Derived, HasPath, Path, Probe};

/// A type that sorts without a comparator: a [`SortKey`], or data that is `Ord` in a kernel.
///
/// A sort key takes the fast path, even if it is also `Ord`. So does a type that derives `Ord` from up to
/// 128 bits of such keys. Others take the merge sort.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no order to sort by",
    note = "numbers, `bool` and `char` have one, and tuples, arrays, `Option` and `Reverse` of them",
    note = "for a type of your own, derive `Ord`, write a `#[device] impl SortKey`, or sort by a key \
            or a comparator"
)]
pub trait Sortable: DeviceData {
    #[doc(hidden)]
    type Sorter: Sorter<Self>;
}

#[diagnostic::do_not_recommend]
impl<K: DeviceData + HasPath<SortPath: Sorter<K>>> Sortable for K {
    type Sorter = K::SortPath;
}

/// How keys of type `K` are compared and sorted.
pub trait Sorter<K> {
    /// The bits of the normalised key, if it is a sort key.
    const WIDTH: Option<u32>;

    fn comparator(order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering>;

    /// A quicker one for orders that name no bits.
    fn whole_comparator(order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        Self::comparator(order)
    }

    fn sort<T: DeviceData, S: KeyOf<T, Key = K>, J: Job<T>>(
        job: J,
        key: S,
        order: KeyOrder,
    ) -> Result<()>;
}

impl<K: SortKey> Sorter<K> for Path<true> {
    const WIDTH: Option<u32> = Some(width::<K>());

    fn comparator(order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        let Range { start, end } = order.bits_of(width::<K>());
        device_fn!(move |a: K, b: K| -> Ordering { compare_bits(a, b, start, end) })
    }

    fn whole_comparator(_: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        device_fn!(|a: K, b: K| -> Ordering { compare_bits(a, b, 0, const { width::<K>() }) })
    }

    fn sort<T: DeviceData, S: KeyOf<T, Key = K>, J: Job<T>>(
        job: J,
        key: S,
        order: KeyOrder,
    ) -> Result<()> {
        let sort: fn(J, S, KeyOrder) -> Result<()> = const {
            if S::IS_ITSELF && K::FORMAT.is_some() {
                |job, _, order| job.sort_numbers(K::FORMAT.expect("it has been checked"), order)
            } else {
                |job, key, order| job.sort_words(key.function(), order)
            }
        };
        sort(job, key, order)
    }
}

/// A tuple of one makes a sort key of it.
impl<K: KeyPart> Sorter<K> for Derived {
    const WIDTH: Option<u32> = Some(width::<(K,)>());

    fn comparator(order: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        let Range { start, end } = order.bits_of(width::<(K,)>());
        device_fn!(move |a: K, b: K| -> Ordering { compare_bits((a,), (b,), start, end) })
    }

    fn whole_comparator(_: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        device_fn!(|a: K, b: K| -> Ordering {
            compare_bits((a,), (b,), 0, const { width::<(K,)>() })
        })
    }

    fn sort<T: DeviceData, S: KeyOf<T, Key = K>, J: Job<T>>(
        job: J,
        key: S,
        order: KeyOrder,
    ) -> Result<()> {
        // Each further word would take another sort of all the elements.
        let sort: fn(J, S, KeyOrder) -> Result<()> = const {
            if width::<(K,)>() <= 128 {
                |job, key, order| job.sort_words(in_tuple(key.function()), order)
            } else {
                sort_compared::<Self, T, S, J>
            }
        };
        sort(job, key, order)
    }
}

fn in_tuple<T: DeviceData, K: DeviceData>(
    key: impl DeviceFn<fn(T) -> K>,
) -> impl DeviceFn<fn(T) -> (K,)> {
    device_fn!(move |element: T| -> (K,) { (key(element),) })
}

impl<K: DeviceData + ops::Ord> Sorter<K> for Path<false> {
    const WIDTH: Option<u32> = None;

    fn comparator(_: KeyOrder) -> impl DeviceFn<fn(K, K) -> Ordering> {
        device_fn!(|a: K, b: K| -> Ordering { a.cmp(&b) })
    }

    fn sort<T: DeviceData, S: KeyOf<T, Key = K>, J: Job<T>>(
        job: J,
        key: S,
        order: KeyOrder,
    ) -> Result<()> {
        sort_compared::<Self, T, S, J>(job, key, order)
    }
}

fn sort_compared<P: Sorter<S::Key>, T: DeviceData, S: KeyOf<T>, J: Job<T>>(
    job: J,
    key: S,
    order: KeyOrder,
) -> Result<()> {
    let (compare, descending) = (P::comparator(order), order.descending);
    job.sort_compared(Comparator { key: key.function(), compare, descending })
}

impl<T: SortKey> Probe<T> {
    /// Hides the `false` of `Unprobed`.
    pub const IS_SORT_KEY: bool = true;
}
