//! What the algorithms are asked to do.

use std::cmp::Ordering;
use std::ops::Range;

use super::columns::Column;
use super::segments::Segments;
use crate::num::UnsignedInt;
use crate::{AnyBits, Device, DeviceData, Result, Slice, device};

/// Every rank of a segment.
pub const ALL_RANKS: Range<usize> = 0..usize::MAX;

/// A stable sort of each segment of some keys. There is at least one key.
pub struct KeysJob<'a, T> {
    pub keys: &'a mut Slice<T>,
    pub segments: Segments<'a>,
    /// The ranks of each segment that must come out right. The others need only be on the right side.
    pub ranks: Range<usize>,
}

impl<T> KeysJob<'_, T> {
    /// Runs the job with its keys' bits taken as another type.
    pub fn cast<U: AnyBits>(self, run: impl FnOnce(KeysJob<U>) -> Result<()>) -> Result<()> {
        let Self { keys, segments, ranks } = self;
        run(KeysJob { keys: &mut *keys.cast_mut()?, segments, ranks })
    }
}

/// A [`KeysJob`] that moves a value with each key. `V` is a `&mut Slice` of a [`Value`] where
/// that spares the user's build the kernels for the other width.
pub struct PairsJob<'a, T, V = Values<'a>> {
    pub keys: Keys<'a, T>,
    pub values: V,
    /// Whether each value is its key's position in the segment, whatever `values` holds now.
    pub numbered: bool,
    pub segments: Segments<'a>,
    pub ranks: Range<usize>,
}

impl<'a, T, V: Value> PairsJob<'a, T, &'a mut Slice<V>> {
    pub fn of_either_width(self) -> PairsJob<'a, T> {
        let Self { keys, values, numbered, segments, ranks } = self;
        PairsJob { keys, values: V::values(values), numbered, segments, ranks }
    }
}

impl<T> PairsJob<'_, T> {
    /// Runs the job with its keys' bits taken as another type.
    pub fn cast<U: AnyBits>(self, run: impl FnOnce(PairsJob<U>) -> Result<()>) -> Result<()> {
        let Self { keys, values, numbered, segments, ranks } = self;
        let (read, mut sorted);
        let keys = match keys {
            Keys::Read(keys) => {
                read = keys.cast()?;
                Keys::Read(&read)
            }
            Keys::Sort(keys) => {
                sorted = keys.cast_mut()?;
                Keys::Sort(&mut sorted)
            }
        };
        run(PairsJob { keys, values, numbered, segments, ranks })
    }
}

/// A [`KeysJob`] that moves an element of each column with each key.
pub struct ColumnsJob<'a, T> {
    pub keys: &'a mut Slice<T>,
    pub columns: Vec<Column<'a>>,
    pub segments: Segments<'a>,
    pub ranks: Range<usize>,
}

pub enum Keys<'a, T> {
    /// They decide where the values go, and stay as they are.
    Read(&'a Slice<T>),
    Sort(&'a mut Slice<T>),
}

impl<T> Keys<'_, T> {
    pub fn get(&self) -> &Slice<T> {
        match self {
            Self::Read(keys) => keys,
            Self::Sort(keys) => keys,
        }
    }

    pub fn device(&self) -> Device {
        self.get().device().clone()
    }
}

/// An integer that the algorithms can move with a key.
pub trait Value: UnsignedInt {
    fn values(slice: &mut Slice<Self>) -> Values<'_>;
}

impl Value for u32 {
    fn values(slice: &mut Slice<Self>) -> Values<'_> {
        Values::Narrow(slice)
    }
}

impl Value for u64 {
    fn values(slice: &mut Slice<Self>) -> Values<'_> {
        Values::Wide(slice)
    }
}

/// A slice of either [`Value`], with an element for each key.
pub enum Values<'a> {
    Narrow(&'a mut Slice<u32>),
    Wide(&'a mut Slice<u64>),
}

impl Values<'_> {
    pub fn reborrow(&mut self) -> Values<'_> {
        match self {
            Self::Narrow(values) => Values::Narrow(values),
            Self::Wide(values) => Values::Wide(values),
        }
    }
}

/// `a` goes before `b` if `compare(key(a), key(b))` is `Less`, or `Greater` when descending. Ties
/// keep their order either way.
#[derive(Clone, Copy)]
pub struct Comparator<F, C> {
    pub key: F,
    pub compare: C,
    pub descending: bool,
}

/// Whether key `a` goes strictly before key `b` under a [`Comparator`].
#[device]
pub fn goes_before<K: DeviceData>(
    (a, b): (K, K),
    compare: &impl Fn(K, K) -> Ordering,
    descending: bool,
) -> bool {
    let (a, b) = if descending { (b, a) } else { (a, b) };
    compare(a, b).is_lt()
}

/// `before(a, b)`, not inlined. A sort compares in dozens of places, which can take minutes to compile.
#[device]
#[inline(never)]
pub fn call_out_of_line<E: DeviceData>((a, b): (E, E), before: &impl Fn(E, E) -> bool) -> bool {
    before(a, b)
}
