//! Writing elements at some indices, of which the last wins where they repeat.
//!
//! A first kernel checks the indices, and finds each one's last position with atomics on a table. A second
//! writes those elements. So no two threads write one element, and a bad index leaves the target as it was.

use super::gather::checked_index;
use super::{CallSite, IndexType};
use crate::Result;
use crate::mixing::mix;
use crate::prelude::*;

const THREADS: usize = 256;

impl<T: DeviceData> Slice<T> {
    /// Sets `target[indices[i]]` to element `i`, as a loop over `i` would: where an index repeats, the last of its
    /// elements stays. It takes up to 16 bytes of scratch for each element.
    ///
    /// # Errors
    ///
    /// If there is not one index for each element, the devices differ or memory is short. For an index that is
    /// out of range, nothing is written, and the next synchronising call gives an
    /// [`Error::Panic`](crate::Error::Panic) that names it and this call's line.
    ///
    /// # Examples
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// let dev = Device::auto()?;
    /// let mut target = dev.upload(b"....")?;
    /// dev.upload(b"abc")?.scatter(&dev.upload(&[3, 0, 3])?, &mut target)?;
    /// assert_eq!(target.to_vec()?, b"b..c");
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    #[track_caller]
    pub fn scatter(&self, indices: &Slice<impl IndexType>, target: &mut Slice<T>) -> Result<()> {
        let (dev, _one_call) = (self.device(), self.device().transaction());
        self.expect_operand(indices, self.len(), "the slice of indices")?;
        self.expect_beside(target, "the target")?;
        // A slot for each place of the target, or else a hash table that is at most half full.
        let mut winners = dev.zeros(target.len().min(self.len().saturating_mul(2)))?;
        find_winners(indices, target.len(), CallSite::here(), &mut winners)
            .launch(dev, self.len())?;
        write_winners(self, indices, &winners, target).launch(dev, winners.len())
    }
}

/// Leaves in a slot for each index one more than its last position.
#[kernel(threads = THREADS)]
fn find_winners<I: IndexType>(indices: &[I], len: usize, call: CallSite, winners: &mut [usize]) {
    // With the last first, most repeats see that they have lost, and need no atomic.
    let Some(position) = indices.len().checked_sub(thread::global_id() + 1) else { return };
    let index = indices[position];
    let mut slot = checked_index(index, position, len, call);
    if winners.len() < len {
        slot = mix(slot as u64) as usize % winners.len();
        loop {
            let holder = match atomic::load(&winners[slot]) {
                0 => atomic::compare_exchange(&mut winners[slot], 0, position + 1),
                holder => holder,
            };
            if holder == 0 || indices[holder - 1] == index {
                break;
            }
            slot = if slot + 1 < winners.len() { slot + 1 } else { 0 };
        }
    }
    if atomic::load(&winners[slot]) <= position {
        atomic::max(&mut winners[slot], position + 1);
    }
}

#[kernel(threads = THREADS)]
fn write_winners<T: DeviceData, I: IndexType>(
    items: &[T],
    indices: &[I],
    winners: &[usize],
    target: &mut [T],
) {
    let slot = thread::global_id();
    if let Some(position) = winners.get(slot).and_then(|winner| winner.checked_sub(1)) {
        let place = if winners.len() < target.len() { indices[position].cast() } else { slot };
        target[place] = items[position];
    }
}
