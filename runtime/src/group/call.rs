//! One call of a group, on one rank.

use std::any::type_name;
use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::MutexGuard;

use super::Group;
use super::ranks::Ranks;
use crate::backend::{Address, ByteRange};
use crate::code::Fill;
use crate::host::launch::digest::closure_digest;
use crate::prelude::*;
use crate::{Error, Result};

pub struct Call<'a> {
    pub dev: &'a Device,
    ranks: MutexGuard<'a, Ranks>,
    /// It shows all the arguments that must be the same on every rank.
    name: &'a dyn Display,
    /// That of its closure, which must be the same too.
    digest: Option<u64>,
}

impl Group {
    pub(super) fn call<'a>(&'a self, name: &'a dyn Display) -> Call<'a> {
        Call { dev: &self.device, ranks: self.ranks(), name, digest: None }
    }

    /// Refuses a slice that a transport must not read.
    pub(super) fn expect_ready<T>(&self, slice: &Slice<T>) -> Result<()> {
        self.expect_own(slice).and_then(|()| slice.wait_until_readable())
    }

    pub(super) fn expect_own<T>(&self, slice: &Slice<T>) -> Result<()> {
        if *slice.device() != self.device {
            return Err(Error::WrongDevice { what: "a slice that is given to the group".into() });
        }
        Ok(())
    }
}

impl Call<'_> {
    /// Makes the next step fail unless this closure has the same code and captures on every rank.
    pub fn compare_closure<T: DeviceData, R: DeviceType>(
        &mut self,
        op: impl DeviceFn<fn(T, T) -> R>,
    ) -> Result<()> {
        if self.ranks.size > 1 {
            self.digest = Some(closure_digest(op)?);
        }
        Ok(())
    }

    /// Waits for the device, and gives every rank's numbers unless any has failed.
    pub fn share(&mut self, outcome: Result<Vec<usize>>) -> Result<Vec<Vec<usize>>> {
        let outcome = outcome.and_then(|numbers| self.dev.sync().map(|()| numbers));
        self.ranks.agree(self.name, self.digest, outcome)
    }

    /// The same for one number from each.
    pub fn share_one(&mut self, outcome: Result<usize>) -> Result<Vec<usize>> {
        self.share(outcome.map(|number| vec![number])).map(|all| all.concat())
    }

    /// The same for a step whose result stays here.
    pub fn step<R>(&mut self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let outcome = work();
        self.share(outcome.as_ref().map(|_| Vec::new()).map_err(Error::clone)).and(outcome)
    }

    /// Sends a piece of `from` to each rank, and fills `to` with theirs in turn, which have these lengths.
    ///
    /// A rank that gives up can send any bytes, so they count only after the next step or [`confirm`](Self::confirm).
    ///
    /// # Safety
    ///
    /// Both slices are of this device, and have been through a step. Each rank expects as many `T`s as it is sent.
    pub unsafe fn exchange<T>(
        &mut self,
        (from, pieces): (&Slice<T>, &[Range<usize>]),
        (to, lens): (&mut Slice<T>, &[usize]),
    ) -> Result<()> {
        let sends = Vec::from_iter(pieces.iter().map(|piece| byte_range(from, piece.clone())));
        let receives =
            Vec::from_iter(consecutive(lens).into_iter().map(|piece| byte_range(to, piece)));
        to.derive_from(from);
        // SAFETY: the ranges are in the slices, and the caller vouches for their lengths.
        self.ranks
            .through(|transport, timeout| unsafe { transport.exchange(&sends, &receives, timeout) })
    }

    /// Fills the other ranks' slices from that of `root`. The bytes count as those of an exchange do.
    ///
    /// # Safety
    ///
    /// The slice is of this device, has been through a step, and is as many `T`s on every rank.
    pub unsafe fn broadcast<T>(&mut self, data: &mut Slice<T>, root: usize) -> Result<()> {
        let all = byte_range(data, 0..data.len());
        // SAFETY: the caller's promise.
        self.ranks.through(|transport, timeout| unsafe { transport.broadcast(all, root, timeout) })
    }

    /// A call's last round, in which the ranks learn that all have got this far. It can fail on some ranks alone.
    pub fn confirm(&mut self) -> Result<()> {
        self.ranks.confirm()
    }

    /// Stores a result that all ranks have agreed on. Unlike a copy, no panic of another thread can skip this.
    pub fn commit<T>(&self, to: &mut Slice<T>, from: &Slice<T>) -> Result<()> {
        let ByteRange { address, bytes } = byte_range(to, 0..from.len());
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: both are live, and `&mut` overlaps no other.
        unsafe { self.dev.backend().copy(address, from.address(), bytes) }
    }
}

/// Room for a transport to fill.
pub fn room<T: DeviceData>(dev: &Device, len: usize) -> Result<Buffer<T>> {
    let _one_call = dev.transaction();
    dev.uninit(len)
}

/// Ranges of these lengths, from 0 on.
pub fn consecutive(lens: &[usize]) -> Vec<Range<usize>> {
    lens.iter().scan(0, |end, len| Some(std::mem::replace(end, *end + len)..*end)).collect()
}

fn byte_range<T>(slice: &Slice<T>, piece: Range<usize>) -> ByteRange {
    assert!(piece.end <= slice.len());
    let address = slice.address() + (piece.start * size_of::<T>()) as Address;
    ByteRange { address, bytes: piece.len() * size_of::<T>() }
}

/// A type, for a call's name. Two programs can have different types of one name.
pub fn elements<T>() -> impl Display {
    fmt::from_fn(|f| write!(f, "{}-byte `{}`", size_of::<T>(), type_name::<T>()))
}

/// A closure, for a call's name, unless it is the library's own.
pub fn closure<Signature, F: DeviceFn<Signature>>(_: F) -> impl Display {
    fmt::from_fn(|f| match F::FILL {
        Fill::Closure(_, code) if !code().module.starts_with("warpsmith::") => {
            write!(f, " by the closure at {}", code().defined_at)
        }
        _ => Ok(()),
    })
}
