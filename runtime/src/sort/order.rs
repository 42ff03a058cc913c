//! What a user can ask of a sort's order, and which algorithm each request gets.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::job::{Job, Judge, Keys, Reading};
use super::key::{SortKey, compare_bits, width};
use super::moves::number;
use super::{merge, scalars, words};
use crate::prelude::*;
use crate::{Error, Result};

/// How to sort: in which direction, by what, and along which axis.
///
/// Every order is stable. Elements that tie stay as they were, when descending too.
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
pub struct Order<K = Itself, C = Natural> {
    key: K,
    compare: C,
    settings: Settings,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    descending: bool,
    pub axis: Option<usize>,
    bits: Option<(u32, u32)>,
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
            settings: Settings { descending, axis: None, bits: None },
        }
    }
}

impl<C> Order<Itself, C> {
    /// Sorts by `key(element)`. It is called at least once for each element.
    pub fn by_key<T, K, F: DeviceFn<fn(T) -> K>>(self, key: F) -> Order<ByKey<F, K>, C> {
        Order { key: ByKey(key, PhantomData), compare: self.compare, settings: self.settings }
    }
}

impl<K> Order<K, Natural> {
    /// Sorts by a comparator of the elements, or of their keys if there is a [`by_key`](Order::by_key).
    ///
    /// If it is no order, the sort still ends and loses no element.
    pub fn by<T, F: DeviceFn<fn(T, T) -> Ordering>>(self, compare: F) -> Order<K, By<F>> {
        Order { key: self.key, compare: By(compare), settings: self.settings }
    }
}

impl<K, C> Order<K, C> {
    /// Sorts an array along this axis, not its last.
    pub const fn axis(mut self, axis: usize) -> Self {
        self.settings.axis = Some(axis);
        self
    }

    /// Compares only these bits of each key, counted from the least significant.
    ///
    /// They are the bits of an unsigned integer with the key's order: a signed integer's top bit is
    /// inverted, a float's is too if it is positive and all are if it is negative, a NaN is all ones,
    /// and the last field of a tuple has the lowest bits.
    pub const fn bits(mut self, bits: Range<u32>) -> Self {
        self.settings.bits = Some((bits.start, bits.end));
        self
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

/// An [`Order`] that elements of type `T` can be sorted in.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an order for `{T}`",
    note = "start from `Order::ascending()` or `Order::descending()`"
)]
pub trait OrderOf<T>: Copy {
    #[doc(hidden)]
    type Key: DeviceData;

    /// Refuses settings that the key cannot have.
    #[doc(hidden)]
    fn settings(self) -> Result<Settings>;

    #[doc(hidden)]
    fn judge(
        self,
    ) -> Judge<impl DeviceFn<fn(T) -> Self::Key>, impl DeviceFn<fn(Self::Key, Self::Key) -> Ordering>>;

    #[doc(hidden)]
    fn run(self, job: Job<T>) -> Result<()>;
}

impl<T: DeviceData, K: KeyOf<T>, C: Compare<K::Key>> OrderOf<T> for Order<K, C> {
    type Key = K::Key;

    fn settings(self) -> Result<Settings> {
        let Some((start, end)) = self.settings.bits else { return Ok(self.settings) };
        let problem = match C::WIDTH {
            None => "only a sort key has bits, and this order compares".into(),
            Some(width) if end > width => format!("the key has {width}"),
            Some(_) if start > end => "the range is reversed".into(),
            Some(_) => return Ok(self.settings),
        };
        Err(Error::Bits { start, end, problem })
    }

    fn judge(
        self,
    ) -> Judge<impl DeviceFn<fn(T) -> K::Key>, impl DeviceFn<fn(K::Key, K::Key) -> Ordering>> {
        let Self { key, compare, settings } = self;
        Judge {
            key: key.function(),
            compare: compare.function(settings),
            descending: settings.descending,
        }
    }

    fn run(self, job: Job<T>) -> Result<()> {
        self.compare.run(self.key, job, self.settings)
    }
}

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
    /// The bits of the key's image, if it has one.
    const WIDTH: Option<u32>;

    fn function(self, settings: Settings) -> impl DeviceFn<fn(K, K) -> Ordering>;

    fn run<T: DeviceData, S: KeyOf<T, Key = K>>(
        self,
        key: S,
        job: Job<T>,
        settings: Settings,
    ) -> Result<()>;
}

impl<K: SortKey> Compare<K> for Natural {
    const WIDTH: Option<u32> = Some(width::<K>());

    fn function(self, settings: Settings) -> impl DeviceFn<fn(K, K) -> Ordering> {
        let (start, end) = settings.bits.unwrap_or((0, width::<K>()));
        device_fn!(move |a: K, b: K| -> Ordering { compare_bits(a, b, start, end) })
    }

    fn run<T: DeviceData, S: KeyOf<T, Key = K>>(
        self,
        key: S,
        job: Job<T>,
        settings: Settings,
    ) -> Result<()> {
        let bits = settings.bits.map(|(start, end)| start..end);
        let reading = Reading { descending: settings.descending, bits };
        // A constant condition keeps the other algorithm out of the user's build.
        if const { S::IS_ITSELF && K::FORMAT.is_some() } {
            K::FORMAT.map_or(Ok(()), |format| scalars::sort(job, format, reading))
        } else {
            words::sort(job, key.function(), reading)
        }
    }
}

impl<K: DeviceData, F: DeviceFn<fn(K, K) -> Ordering>> Compare<K> for By<F> {
    const WIDTH: Option<u32> = None;

    fn function(self, _: Settings) -> impl DeviceFn<fn(K, K) -> Ordering> {
        self.0
    }

    fn run<T: DeviceData, S: KeyOf<T, Key = K>>(
        self,
        key: S,
        job: Job<T>,
        settings: Settings,
    ) -> Result<()> {
        let judge = Judge { key: key.function(), compare: self.0, descending: settings.descending };
        let Job { keys, mut cargo, numbered, lanes, ranks } = job;
        if numbered {
            number(&mut cargo, lanes)?;
        }
        match keys {
            Keys::Sort(items) => merge::sort(items, cargo, lanes, ranks, judge),
            Keys::Read(items) => {
                let mut copy = items.device().uninit(items.len())?;
                copy.copy_from(items)?;
                merge::sort(&mut copy, cargo, lanes, ranks, judge)
            }
        }
    }
}
