//! What the algorithms are asked to do.

use std::ops::Range;

use super::lanes::Lanes;
use crate::{Device, Slice};

/// Every rank of a lane.
pub const ALL_RANKS: Range<usize> = 0..usize::MAX;

/// A stable sort of each lane.
pub struct Job<'a, T> {
    pub keys: Keys<'a, T>,
    pub cargo: Cargo<'a>,
    /// Whether the cargo stands for each key's position in its lane, whatever it holds now.
    pub numbered: bool,
    pub lanes: Lanes<'a>,
    /// The ranks of each lane that must come out right. The others need only be on the right side.
    pub ranks: Range<usize>,
}

pub enum Keys<'a, T> {
    /// They decide where the cargo goes, and stay as they are.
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

/// What moves with the keys. There is an element for each.
pub enum Cargo<'a> {
    None,
    Narrow(&'a mut Slice<u32>),
    Wide(&'a mut Slice<u64>),
}

/// `a` goes before `b` if `compare(key(a), key(b))` is `Less`, or `Greater` when descending. Ties
/// keep their order either way.
#[derive(Clone, Copy)]
pub struct Judge<F, C> {
    pub key: F,
    pub compare: C,
    pub descending: bool,
}
