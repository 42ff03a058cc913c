//! Host threads for copies, of which one core does only a fraction of what memory allows.

use std::sync::{Mutex, PoisonError};
use std::{iter, panic, thread};

use super::Bytes;
use crate::error::Result;

/// Fewer bytes do not repay the threads.
pub const LARGE_BYTES: usize = 8 << 20;
/// More threads do not copy faster.
const MOST_THREADS: usize = 16;
/// What a thread takes at a time. It is a huge page or more, so that two threads seldom fault on the same one.
const SHARE_BYTES: usize = 2 << 20;

pub type Job<'a> = &'a mut (dyn FnMut() -> Result<()> + Send);

/// Does `own` on this thread, and each of the `others` on a thread of its own, or here if the system gives none.
pub fn side_by_side(own: &mut dyn FnMut() -> Result<()>, others: Vec<Job<'_>>) -> Result<()> {
    let (count, left) = (others.len(), Mutex::new(others));
    let help = || {
        iter::from_fn(|| left.lock().unwrap_or_else(PoisonError::into_inner).pop())
            .try_for_each(|job| job())
    };
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, help).ok();
        let helpers = Vec::from_iter((0..count).filter_map(spawn));
        let own = own().and_then(|()| help());
        helpers.into_iter().fold(own, |outcome, helper| {
            outcome.and(helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        })
    })
}

/// Has several threads `work` through the shares of so many bytes. `shares` cuts those to a given size.
pub fn share_out<I: Iterator + Send>(
    bytes: usize,
    shares: impl FnOnce(usize) -> I,
    work: impl Fn(&mut dyn Iterator<Item = I::Item>) -> Result<()> + Sync,
) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(bytes.div_ceil(SHARE_BYTES)).max(1);
    let shares = Mutex::new(shares((bytes / threads / SHARE_BYTES / 8).clamp(1, 4) * SHARE_BYTES));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    let mut own = || work(&mut iter::from_fn(next));
    let mut others = vec![own; threads - 1];
    side_by_side(&mut own, others.iter_mut().map(|other| other as Job).collect())
}

/// The two are equally long.
pub fn copy(to: &mut Bytes, from: &Bytes) {
    if to.len() < LARGE_BYTES {
        return to.copy_from_slice(from);
    }
    let copied = share_out(
        from.len(),
        |share| to.chunks_mut(share).zip(from.chunks(share)),
        |shares| {
            shares.for_each(|(to, from)| to.copy_from_slice(from));
            Ok(())
        },
    );
    debug_assert!(copied.is_ok());
}
