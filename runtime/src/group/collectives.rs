//! The calls that move or combine all ranks' slices.

#![expect(clippy::missing_errors_doc, reason = "the `impl` gives the errors of all its methods")]

use super::call::{Call, closure, consecutive, elements, room};
use super::{Group, check_rank};
use crate::prelude::*;
use crate::{Error, Result};

/// # Collectives
///
/// # Errors
///
/// [`Error::OnRank`] on every rank, if any has a kernel's panic, too little memory or bad arguments, makes another call
/// than the rest, gives a closure with other code or captures, or has dropped its group. [`Error::Group`] if a rank has
/// died or does not come. A call that fails has not changed this rank's slice.
impl Group {
    /// Replaces each element by `op` of it on all ranks, from the first to the last. The slices are equally long, and
    /// all get the same bits.
    pub fn all_reduce<T: DeviceData>(
        &self,
        data: &mut Slice<T>,
        op: impl DeviceFn<fn(T, T) -> T>,
    ) -> Result<()> {
        let (dev, len, size) = (self.device(), data.len(), self.size());
        let (kind, by) = (elements::<T>(), closure(op));
        let name = format_args!("`all_reduce` of {len} {kind}{by}");
        let mut call = self.call(&name);
        // Each rank combines one share of the elements, and sends that to all.
        let shares =
            Vec::from_iter((0..size).map(|rank| len / size + usize::from(rank < len % size)));
        let own = shares[self.rank()];
        let ready = self.expect_ready(data).and_then(|()| call.compare_closure(op));
        let mut parts = call.step(|| ready.and_then(|()| room(dev, size * own)))?;
        // SAFETY: all ranks have agreed on the type and the length.
        unsafe { call.exchange((data, &consecutive(&shares)), (&mut parts, &vec![own; size])) }?;
        let (combined, mut all) = call.step(move || {
            let combined = parts
                .result(own, |combined| combine_ranks(&parts, op, combined).launch(dev, own))?;
            drop(parts);
            Ok((combined, room(dev, len)?))
        })?;
        // SAFETY: as above.
        unsafe { call.exchange((&combined, &vec![0..own; size]), (&mut all, &shares)) }?;
        call.confirm()?;
        call.commit(data, &all)
    }

    /// The slices of all ranks, one after another. They can have any lengths.
    pub fn all_gather<T: DeviceData>(&self, data: &Slice<T>) -> Result<Buffer<T>> {
        let kind = elements::<T>();
        let name = format_args!("`all_gather` of {kind}");
        let mut call = self.call(&name);
        let lens = call.share_one(self.expect_ready(data).map(|()| data.len()))?;
        let mut all = call.step(|| room(self.device(), lens.iter().sum()))?;
        // SAFETY: all ranks have agreed on the type, and given their lengths.
        unsafe { call.exchange((data, &vec![0..data.len(); self.size()]), (&mut all, &lens)) }?;
        call.confirm().map(|()| all)
    }

    /// Copies the slice of the rank `root` over those of the others, which are as long.
    pub fn broadcast<T: DeviceData>(&self, data: &mut Slice<T>, root: usize) -> Result<()> {
        let (len, kind) = (data.len(), elements::<T>());
        let name = format_args!("`broadcast` of {len} {kind} from rank {root}");
        let mut call = self.call(&name);
        let mut received = call.step(|| {
            check_rank(root, self.size()).and_then(|()| self.expect_ready(data))?;
            (self.rank() != root).then(|| room(self.device(), len)).transpose()
        })?;
        // SAFETY: all ranks have agreed on the type and the length.
        unsafe { call.broadcast(received.as_deref_mut().unwrap_or(data), root) }?;
        call.confirm()?;
        received.map_or(Ok(()), |received| call.commit(data, &received))
    }

    /// Cuts the slice into an equal part for each rank, and gives the parts that all have for this one, in their order.
    /// The slices are equally long.
    pub fn all_to_all<T: DeviceData>(&self, data: &Slice<T>) -> Result<Buffer<T>> {
        let (len, kind, size) = (data.len(), elements::<T>(), self.size());
        let name = format_args!("`all_to_all` of {len} {kind}");
        let lens = match len % size {
            0 => Ok(vec![len / size; size]),
            _ => Err(Error::group(format!(
                "{len} elements do not make {size} equal parts; use `all_to_all_with`"
            ))),
        };
        self.send_parts(self.call(&name), data, lens).map(|(received, _)| received)
    }

    /// [`all_to_all`](Self::all_to_all) with parts of any lengths. It also gives those of the parts that came.
    pub fn all_to_all_with<T: DeviceData>(
        &self,
        data: &Slice<T>,
        lens: &[usize],
    ) -> Result<(Buffer<T>, Vec<usize>)> {
        let (len, kind, size) = (data.len(), elements::<T>(), self.size());
        let name = format_args!("`all_to_all_with` of {kind}");
        let (parts, total) = (lens.len(), lens.iter().map(|&len| len as u128).sum::<u128>());
        let lens = match (parts, total) == (size, len as u128) {
            true => Ok(lens.to_vec()),
            false => Err(Error::group(format!(
                "{parts} parts of {total} elements in all do not divide {len} elements among {size} ranks"
            ))),
        };
        self.send_parts(self.call(&name), data, lens)
    }

    fn send_parts<T: DeviceData>(
        &self,
        mut call: Call,
        data: &Slice<T>,
        lens: Result<Vec<usize>>,
    ) -> Result<(Buffer<T>, Vec<usize>)> {
        let sent = call.share(self.expect_ready(data).and(lens))?;
        let lens = Vec::from_iter(sent.iter().map(|lens| lens[self.rank()]));
        let mut received = call.step(|| room(self.device(), lens.iter().sum()))?;
        // SAFETY: all ranks have agreed on the type, and given their lengths.
        unsafe { call.exchange((data, &consecutive(&sent[self.rank()])), (&mut received, &lens)) }?;
        call.confirm().map(|()| (received, lens))
    }
}

/// `parts` has as many elements of each rank as `combined` has.
#[kernel]
fn combine_ranks<T: DeviceData>(parts: &[T], op: impl Fn(T, T) -> T, combined: &mut [T]) {
    let (i, len) = (thread::global_id(), combined.len());
    if i < len {
        combined[i] =
            (i + len..parts.len()).step_by(len).fold(parts[i], |total, at| op(total, parts[at]));
    }
}
