//! Which buffers each pass reads and writes, so that the last ends in the caller's.

use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::pairs::DoubleBuffer;

/// The caller's buffer, or the first or the second alternate.
#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
enum Place {
    Primary,
    First,
    Second,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Route {
    passes: u32,
    /// Whether the primary buffers can hold the keys and the values between two passes.
    has_primary: bool,
    /// Whether the survey copies the input to the first alternate, for the first pass to move it back.
    pub starts_with_copy: bool,
}

/// The memory of one pass. What it does not have is empty.
#[derive(DeviceType)]
pub struct Transfer<'a, K: UnsignedInt, V: UnsignedInt> {
    pub keys: &'a [K],
    /// Without them, each value is its key's position.
    pub values: &'a [V],
    pub key_output: &'a mut [K],
    pub value_output: &'a mut [V],
    /// Takes the values in place of `value_output`.
    pub widened: Option<&'a mut [u64]>,
}

#[device]
impl Route {
    pub fn new<K: UnsignedInt, V: UnsignedInt>(passes: u32, buffers: &DoubleBuffer<K, V>) -> Self {
        let primary = &buffers.primary;
        let has_second = buffers.alternate_keys.len() >= 2 * primary.unsorted_keys().len();
        let is_in_place = primary.source.is_none() || primary.unsorted_values().is_some();
        Self {
            passes,
            has_primary: primary.source.is_none() && primary.widened.is_none(),
            starts_with_copy: is_in_place && passes % 2 == 1 && (passes == 1 || !has_second),
        }
    }

    pub fn transfer<'a, K: UnsignedInt, V: UnsignedInt>(
        self,
        pass: u32,
        buffers: &'a mut DoubleBuffer<K, V>,
    ) -> Transfer<'a, K, V> {
        let len = buffers.primary.unsorted_keys().len();
        let DoubleBuffer { primary, alternate_keys, alternate_values } = buffers;
        let from = match pass {
            0 if self.starts_with_copy => Place::First,
            0 => Place::Primary,
            _ => self.target(pass - 1),
        };
        let places = (from, self.target(pass));
        let own_keys = if primary.source.is_some() { None } else { reborrow(&mut primary.keys) };
        let (keys, key_output) = route(places, own_keys, alternate_keys, len);
        let own_values =
            if primary.widened.is_some() { None } else { reborrow(&mut primary.values) };
        let (values, value_output) = route(places, own_values, alternate_values, len);
        Transfer {
            keys: if keys.is_empty() { primary.source.unwrap_or(keys) } else { keys },
            values: if pass == 0 && primary.numbered { &values[..0] } else { values },
            key_output,
            value_output,
            widened: if pass + 1 == self.passes { reborrow(&mut primary.widened) } else { None },
        }
    }

    fn target(self, pass: u32) -> Place {
        let later = self.passes - 1 - pass;
        let is_primary_free = self.has_primary && (pass > 0 || self.starts_with_copy);
        if later % 2 == 1 {
            Place::First
        } else if later == 0 || is_primary_free {
            Place::Primary
        } else {
            Place::Second
        }
    }
}

/// The input and the output of a column of `len` elements.
#[device]
fn route<'a, T: UnsignedInt>(
    places: (Place, Place),
    primary: Option<&'a mut [T]>,
    alternates: &'a mut [T],
    len: usize,
) -> (&'a [T], &'a mut [T]) {
    let (first, second) = alternates.split_at_mut(len.min(alternates.len()));
    let (none, first) = first.split_at_mut(0);
    let primary = if let Some(primary) = primary { primary } else { none };
    match places {
        (Place::Primary, Place::Primary) => (&first[..0], primary),
        (Place::Primary, Place::First) => (&*primary, first),
        (Place::Primary, Place::Second) => (&*primary, second),
        (Place::First, Place::Primary) => (&*first, primary),
        (Place::First, _) => (&*first, second),
        (Place::Second, _) => (&*second, first),
    }
}

#[device]
fn reborrow<'a, T: UnsignedInt>(slice: &'a mut Option<&mut [T]>) -> Option<&'a mut [T]> {
    if let Some(slice) = slice { Some(&mut **slice) } else { None }
}
