//! A sort that is cut short in its last round.
//!
//! No number of rounds lets ranks that may give up waiting come to one verdict for certain. But a rank gets through the
//! last round only if all have come to it, each with its share of the result. So one that fails there keeps that share.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Group;
use crate::prelude::*;
use crate::{Error, Result};

/// A buffer of keys, or a pair of buffers. The group has ended once it has one, so there is never a second.
#[derive(Default)]
pub struct Unfinished(Mutex<Option<Box<dyn Any + Send>>>);

impl Unfinished {
    /// Gives the sort's error.
    pub fn keep<T: DeviceData, V: DeviceData>(
        &self,
        keys: Buffer<T>,
        values: Option<Buffer<V>>,
        cause: &Error,
    ) -> Error {
        let (share, method): (Box<dyn Any + Send>, _) = match values {
            Some(values) => (Box::new((keys, values)), "take_sorted_pairs"),
            None => (Box::new(keys), "take_sorted"),
        };
        *self.share() = Some(share);
        Error::group(format!(
            "{cause}; the sort was all but done, so if it gave `Ok` on any rank, get this one's share from `Group::{method}`"
        ))
    }

    fn take<S: Any>(&self) -> Result<S> {
        let mut kept = self.share();
        let any = kept.take().ok_or_else(|| Error::group("this rank has kept no sort's result"))?;
        any.downcast().map(|share| *share).map_err(|any| {
            *kept = Some(any);
            Error::group("the result that this rank has kept is of other types")
        })
    }

    fn share(&self) -> MutexGuard<'_, Option<Box<dyn Any + Send>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Group {
    /// This rank's share of the result of a sort that failed here in its last message. It needs no other rank.
    ///
    /// If a rank dies, or stalls past the [timeout](Self::set_timeout), just then, some ranks can get `Ok`. All others then
    /// have a share to take. The group keeps it in the device's memory until it is taken, or the group is dropped.
    ///
    /// # Errors
    ///
    /// If there is none, or it is of another type or of pairs.
    pub fn take_sorted<T: DeviceData>(&self) -> Result<Buffer<T>> {
        self.unfinished.take()
    }

    /// [`take_sorted`](Self::take_sorted) for a sort of pairs.
    ///
    /// # Errors
    ///
    /// If there is no share, or it is of other types or of bare keys.
    pub fn take_sorted_pairs<T: DeviceData, V: DeviceData>(
        &self,
    ) -> Result<(Buffer<T>, Buffer<V>)> {
        self.unfinished.take()
    }
}
