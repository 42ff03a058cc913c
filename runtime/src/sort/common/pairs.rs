//! Where a stable sort finds its keys and values, and where it leaves them.

use super::job::Keys;
use crate::num::UnsignedInt;
use crate::prelude::*;

/// The memory of a stable sort. It has a `source` or `keys`, and any values in `values` or `widened`.
///
/// Beside a `source` or `widened`, a sort may put scratch of its own in `keys` or `values`.
#[derive(DeviceType, Arguments)]
pub struct Pairs<'a, K: UnsignedInt, V: UnsignedInt> {
    /// Keys that are only read.
    pub source: Option<&'a [K]>,
    /// Keys that are sorted in place.
    pub keys: Option<&'a mut [K]>,
    pub values: Option<&'a mut [V]>,
    /// Takes the sorted values in place of `values`, so that positions can be moved as 32 bits.
    pub widened: Option<&'a mut [u64]>,
    /// Whether each value is its key's position in the segment, whatever `values` holds.
    pub numbered: bool,
}

impl<'a, K: UnsignedInt, V: UnsignedInt> PairsArgs<'a, K, V> {
    pub fn new(keys: Keys<'a, K>, values: &'a mut Slice<V>, numbered: bool) -> Self {
        Self { values: Some(values), numbered, ..Self::without_values(keys) }
    }

    /// For a sort of positions that fit in a `V`, which it writes as 64 bits.
    pub fn widening(keys: Keys<'a, K>, positions: &'a mut Slice<u64>) -> Self {
        Self { widened: Some(positions), ..Self::without_values(keys) }
    }

    /// For keys that have no values.
    pub fn of_keys(keys: &'a mut Slice<K>) -> Self {
        Self { numbered: false, ..Self::without_values(Keys::Sort(keys)) }
    }

    fn without_values(keys: Keys<'a, K>) -> Self {
        let (source, keys) = match keys {
            Keys::Read(keys) => (Some(keys), None),
            Keys::Sort(keys) => (None, Some(keys)),
        };
        Self { source, keys, values: None, widened: None, numbered: true }
    }

    pub fn reborrow(&mut self) -> PairsArgs<'_, K, V> {
        PairsArgs {
            source: self.source,
            keys: self.keys.as_deref_mut(),
            values: self.values.as_deref_mut(),
            widened: self.widened.as_deref_mut(),
            numbered: self.numbered,
        }
    }

    pub fn unsorted_keys(&self) -> &Slice<K> {
        self.source.or(self.keys.as_deref()).expect("a sort has keys")
    }

    pub fn len(&self) -> usize {
        self.unsorted_keys().len()
    }

    pub fn device(&self) -> &Device {
        self.unsorted_keys().device()
    }
}

#[device]
impl<K: UnsignedInt, V: UnsignedInt> Pairs<'_, K, V> {
    pub fn unsorted_keys(&self) -> &[K] {
        match (self.source, &self.keys) {
            (Some(source), _) => source,
            (None, Some(keys)) => keys,
            (None, None) => unreachable!(),
        }
    }

    /// The values that the keys came with, unless they are positions.
    pub fn unsorted_values(&self) -> Option<&[V]> {
        match &self.values {
            Some(values) if !self.numbered => Some(values),
            _ => None,
        }
    }

    /// Writes `key(i)` as the sorted key `start + i`, for this thread's `i`s below `len`, unless the
    /// keys are only read. See [`store_striped`].
    pub fn write_keys<const STEP: usize, const N: usize>(
        &mut self,
        (start, len): (usize, usize),
        first: u32,
        key: impl Fn(usize) -> K,
    ) {
        if let (None, Some(keys)) = (self.source, &mut self.keys) {
            store_striped::<K, STEP, N>(&mut keys[start..][..len], first, key);
        }
    }

    /// Writes `value(i)` as the sorted value `start + i`, for this thread's `i`s below `len`.
    pub fn write_values<const STEP: usize, const N: usize>(
        &mut self,
        (start, len): (usize, usize),
        first: u32,
        value: impl Fn(usize) -> V,
    ) {
        if let Some(widened) = &mut self.widened {
            store_striped::<u64, STEP, N>(&mut widened[start..][..len], first, |i| value(i).cast());
        } else if let Some(values) = &mut self.values {
            store_striped::<V, STEP, N>(&mut values[start..][..len], first, value);
        }
    }
}

/// Both sides of the double buffer.
#[derive(DeviceType, Arguments)]
pub struct DoubleBuffer<'a, K: UnsignedInt, V: UnsignedInt> {
    pub primary: Pairs<'a, K, V>,
    pub alternate_keys: &'a mut [K],
    pub alternate_values: &'a mut [V],
}

impl<K: UnsignedInt, V: UnsignedInt> DoubleBufferArgs<'_, K, V> {
    pub fn reborrow(&mut self) -> DoubleBufferArgs<'_, K, V> {
        DoubleBufferArgs {
            primary: self.primary.reborrow(),
            alternate_keys: self.alternate_keys,
            alternate_values: self.alternate_values,
        }
    }
}

/// Sets `range[i]` to `value(i)` for up to `N` indices, from `first` on in steps of `STEP`.
#[device]
pub fn store_striped<T: UnsignedInt, const STEP: usize, const N: usize>(
    range: &mut [T],
    first: u32,
    value: impl Fn(usize) -> T,
) {
    let len = range.len();
    // With this slice, the end of the loop and the bounds check are one test.
    let mine = &mut range[len - (len as u32).saturating_sub(first) as usize..];
    // Reading a batch before writing it keeps several loads in flight.
    const BATCH: usize = 4;
    #[unroll]
    for batch in (0..N).step_by(BATCH) {
        if batch * STEP >= mine.len() {
            break;
        }
        let reach = mine.len() as u32;
        let is_due = |i: usize| i < N && ((i * STEP) as u32) < reach;
        let read = |i: usize| if is_due(i) { value(first as usize + i * STEP) } else { T::ZERO };
        let values: [T; BATCH] = std::array::from_fn(|i| read(batch + i));
        #[unroll]
        for i in 0..BATCH {
            // With an index here, the loop would be versioned to hoist a check that costs nothing.
            if batch + i < N
                && let Some(target) = mine.get_mut((batch + i) * STEP)
            {
                *target = values[i];
            }
        }
    }
}
