//! Chooses the algorithm for a job: by [`numbers`], by the [`words`] of a normalised key, or as
//! [`compared`] elements.
//!
//! A user's crate compiles every kernel that its calls mention, even in a branch that a constant rules
//! out. So what is known at compile time is decided by a trait, or by a `const` block that yields a
//! function pointer: rustc follows only the pointer that results.

mod compared;
mod narrow;
mod numbers;
mod packing;
mod words;

use std::cmp::Ordering;
use std::ops::Range;

pub use self::numbers::Bits;
use super::api::key::SortKey;
use super::common::codec::Format;
use super::common::job::{ColumnsJob, Comparator, KeysJob, PairsJob, Value};
use crate::Result;
use crate::prelude::*;

/// The direction of a sort, and the bits of a sort key that it compares.
#[derive(Clone, Copy, Debug)]
pub struct KeyOrder {
    pub descending: bool,
    pub bits: Option<Bits>,
}

impl KeyOrder {
    /// The bits that are compared in a key of this width.
    pub fn bits_of(self, width: u32) -> Range<u32> {
        self.bits.map_or(0..width, |bits| bits.start..bits.end)
    }
}

/// A sort of keys, of pairs or of columns, which its order runs in one of three ways.
pub trait Job<T> {
    /// `T` is a number of up to 64 bits, in this format.
    fn sort_numbers(self, format: Format, order: KeyOrder) -> Result<()>;

    fn sort_words<K: SortKey>(self, key: impl DeviceFn<fn(T) -> K>, order: KeyOrder) -> Result<()>;

    fn sort_compared<K: DeviceData>(
        self,
        comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    ) -> Result<()>;
}

impl<T: DeviceData> Job<T> for KeysJob<'_, T> {
    fn sort_numbers(self, format: Format, order: KeyOrder) -> Result<()> {
        numbers::sort_keys(self, format, order)
    }

    fn sort_words<K: SortKey>(self, key: impl DeviceFn<fn(T) -> K>, order: KeyOrder) -> Result<()> {
        let Self { keys, segments, ranks } = self;
        words::sort_columns(ColumnsJob { keys, columns: Vec::new(), segments, ranks }, key, order)
    }

    fn sort_compared<K: DeviceData>(
        self,
        comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    ) -> Result<()> {
        compared::sort_keys(self, comparator)
    }
}

impl<'a, T: DeviceData, V: Value> Job<T> for PairsJob<'a, T, &'a mut Slice<V>> {
    fn sort_numbers(self, format: Format, order: KeyOrder) -> Result<()> {
        numbers::sort_pairs(self.of_either_width(), format, order)
    }

    fn sort_words<K: SortKey>(self, key: impl DeviceFn<fn(T) -> K>, order: KeyOrder) -> Result<()> {
        words::sort_pairs(self.of_either_width(), key, order)
    }

    fn sort_compared<K: DeviceData>(
        self,
        comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    ) -> Result<()> {
        compared::sort_pairs(self, comparator)
    }
}

impl<T: DeviceData> Job<T> for ColumnsJob<'_, T> {
    fn sort_numbers(self, format: Format, order: KeyOrder) -> Result<()> {
        numbers::sort_columns(self, format, order)
    }

    fn sort_words<K: SortKey>(self, key: impl DeviceFn<fn(T) -> K>, order: KeyOrder) -> Result<()> {
        words::sort_columns(self, key, order)
    }

    fn sort_compared<K: DeviceData>(
        self,
        comparator: Comparator<impl DeviceFn<fn(T) -> K>, impl DeviceFn<fn(K, K) -> Ordering>>,
    ) -> Result<()> {
        compared::sort_columns(self, comparator)
    }
}
