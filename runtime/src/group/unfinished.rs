//! A sort that is cut short in its last round.
//!
//! No number of rounds lets ranks that may give up waiting come to one verdict for certain. But a rank gets through the
//! last round only if all have come to it, each with its share of the result. So one that fails there keeps that share.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Group;
use super::call::Call;
use crate::prelude::*;
use crate::{Error, Result};

/// A rank's part of a sort's result.
pub struct Share<T, V> {
    pub keys: Buffer<T>,
    pub values: Option<Buffer<V>>,
}

impl<T, V> Share<T, V> {
    pub fn commit(
        &self,
        call: &Call,
        keys: &mut Slice<T>,
        values: Option<&mut Slice<V>>,
    ) -> Result<()> {
        call.commit(keys, &self.keys)?;
        values.zip(self.values.as_ref()).map_or(Ok(()), |(values, new)| call.commit(values, new))
    }
}

/// A [`Share`] of any types. The group has then ended, so there is never a second.
#[derive(Default)]
pub struct Unfinished(Mutex<Option<Box<dyn Any + Send>>>);

impl Unfinished {
    /// Gives the sort's error.
    pub fn keep<T: DeviceData, V: DeviceData>(&self, share: Share<T, V>, cause: &Error) -> Error {
        let method = if share.values.is_some() { "finish_sort_pairs" } else { "finish_sort" };
        *self.share() = Some(Box::new(share));
        Error::group(format!(
            "{cause}; the sort was all but done, so if it gave `Ok` on any rank, call `Group::{method}` on the others"
        ))
    }

    fn share(&self) -> MutexGuard<'_, Option<Box<dyn Any + Send>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Group {
    /// Completes a sort that has failed on this rank and given `Ok` on another: replaces `keys` by this rank's share of
    /// the result. It needs no other rank.
    ///
    /// That can happen only if a rank dies, or stalls past the [timeout](Self::set_timeout), as the sort ends.
    ///
    /// # Errors
    ///
    /// If there is no such sort to finish, or it was of another type, length or device. Nothing has then changed.
    pub fn finish_sort<T: DeviceData>(&self, keys: &mut Slice<T>) -> Result<()> {
        self.finish::<T, u8>(keys, None)
    }

    /// [`finish_sort`](Self::finish_sort) for a sort of pairs.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn finish_sort_pairs<T: DeviceData, V: DeviceData>(
        &self,
        keys: &mut Slice<T>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        self.finish(keys, Some(values))
    }

    fn finish<T: DeviceData, V: DeviceData>(
        &self,
        keys: &mut Slice<T>,
        values: Option<&mut Slice<V>>,
    ) -> Result<()> {
        self.expect_ready(keys)?;
        values.as_deref().map_or(Ok(()), |values| self.expect_ready(values))?;
        let (call, mut kept) = (self.call(&"`finish_sort`"), self.unfinished.share());
        let any = kept.as_ref().ok_or_else(|| Error::group("this rank has no sort to finish"))?;
        let fits = |share: &&Share<T, V>| {
            share.keys.len() == keys.len()
                && share.values.as_deref().map(Slice::len) == values.as_deref().map(Slice::len)
        };
        let share = any.downcast_ref().filter(fits).ok_or_else(|| {
            Error::group("the unfinished sort had other slices, of other types or lengths")
        })?;
        share.commit(&call, keys, values).map(|()| *kept = None)
    }
}
