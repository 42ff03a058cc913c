//! Several devices that sort and exchange data together.
//!
//! A call is a series of steps. After each, all [`ranks`] tell each other how it went, so that they go on or fail together.
//! Only then does a [`transport`] move bytes.

mod call;
mod collectives;
#[cfg(feature = "mpi")]
mod from_mpi;
mod ranks;
mod sort;
#[cfg(test)]
mod tests;
mod transport;
mod unfinished;

use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use self::ranks::{DEFAULT_TIMEOUT, Ranks, message_bytes};
use self::transport::threads::Threads;
use self::unfinished::Unfinished;
use crate::backend::cuda::nccl::{self, Communicator};
use crate::backend::threads::{Job, side_by_side};
use crate::{Device, Error, Result};

/// One *rank* of several, each with a device. The ranks are processes or threads.
///
/// All ranks make the same calls in the same order. A call follows the work that the device has been given, and waits
/// for that and for the other ranks. Dropping a group tells the other ranks, and may wait a few seconds for them.
///
/// ```
/// use warpsmith::prelude::*;
///
/// let dev = Device::auto()?;
/// let groups = Group::from_devices(&[dev.new_stream()?, dev])?;
/// let work = |group: Group| {
///     let mut keys = group.device().upload([&[9, 1, 5][..], &[4, 2]][group.rank()])?;
///     group.sort(&mut keys)?;
///     assert_eq!(keys.to_vec()?, [&[1, 2, 4][..], &[5, 9]][group.rank()]);
///     warpsmith::Result::<()>::Ok(())
/// };
/// let ranks = Vec::from_iter(groups.into_iter().map(|group| std::thread::spawn(move || work(group))));
/// ranks.into_iter().try_for_each(|rank| rank.join().unwrap())?;
/// # warpsmith::Result::<()>::Ok(())
/// ```
pub struct Group {
    device: Device,
    rank: usize,
    size: usize,
    ranks: Mutex<Ranks>,
    unfinished: Unfinished,
}

/// What lets the ranks of one group find each other. One rank makes it, and stays alive until all have joined. Its bytes
/// reach the others by any means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NcclId(pub [u8; 128]);

impl NcclId {
    /// A new one, for one group.
    ///
    /// # Errors
    ///
    /// If NCCL is missing, or finds no network.
    pub fn new() -> Result<Self> {
        nccl::new_id().map(|id| Self(id.0))
    }
}

impl Group {
    /// Joins a group of `size` GPUs, and waits for its other ranks.
    ///
    /// # Errors
    ///
    /// If the device is no GPU, there is no such rank, NCCL is missing or fails, or the others do not come.
    pub fn from_nccl(device: &Device, id: NcclId, rank: usize, size: usize) -> Result<Self> {
        check_rank(rank, size)?;
        let joined = join(device, id, (rank, size))?;
        Ok(Self::new(device, Ranks::new(Box::new(joined), rank, size)))
    }

    /// A rank for each device, to be given to a thread each.
    ///
    /// The devices are different GPUs, between which NCCL moves the data, or all [siblings](Device::new_stream).
    ///
    /// # Errors
    ///
    /// If they are neither, or there is none; or if NCCL is needed, and is missing or fails.
    pub fn from_devices(devices: &[Device]) -> Result<Vec<Self>> {
        let size = devices.len();
        check_rank(0, size)?;
        let pairs = || (0..size).flat_map(|a| (0..a).map(move |b| [&devices[a], &devices[b]]));
        let mut communicators = Vec::from_iter(devices.iter().map(|_| None));
        if !pairs().all(|[a, b]| a != b && a.is_sibling(b)) {
            if !pairs().all(|[a, b]| a.is_gpu() && b.is_gpu() && !a.is_sibling(b)) {
                return Err(Error::group(
                    "the devices of a group must all be different GPUs, or all different streams of one GPU or of the CPU",
                ));
            }
            let id = NcclId::new()?;
            let mut joins =
                Vec::from_iter(communicators.iter_mut().enumerate().map(|(rank, own)| {
                    move || join(&devices[rank], id, (rank, size)).map(|joined| *own = Some(joined))
                }));
            side_by_side(&mut || Ok(()), joins.iter_mut().map(|join| join as Job).collect())?;
        }
        let ends = Threads::connect(devices, communicators).into_iter().enumerate();
        Ok(ends
            .map(|(rank, end)| Self::new(&devices[rank], Ranks::new(Box::new(end), rank, size)))
            .collect())
    }

    fn new(device: &Device, ranks: Ranks) -> Self {
        let (device, rank, size) = (device.clone(), ranks.own, ranks.size);
        Self { device, rank, size, ranks: Mutex::new(ranks), unfinished: Unfinished::default() }
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The device that holds this rank's data.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Sets how long this rank waits for the others at each step of a call, which is five minutes at first. After that they
    /// count as dead: the call fails, and so do all later ones.
    pub fn set_timeout(&self, timeout: Duration) {
        self.ranks().timeout = timeout;
    }

    fn ranks(&self) -> MutexGuard<'_, Ranks> {
        self.ranks.lock().unwrap_or_else(|poisoned| {
            // A panic on the host has cut a call short, so this rank is out of step.
            let mut ranks = poisoned.into_inner();
            ranks.leave();
            ranks
        })
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {} on {}", self.rank, self.size, self.device)
    }
}

/// The messages of one step grow with the square of the ranks, to 18 MB for each rank at this limit.
const MOST_RANKS: usize = 1024;

fn check_rank(rank: usize, size: usize) -> Result<()> {
    match size {
        1..=MOST_RANKS if rank < size => Ok(()),
        1..=MOST_RANKS => {
            Err(Error::group(format!("there is no rank {rank} in a group of {size}")))
        }
        _ => Err(Error::group(format!("a group has 1 to {MOST_RANKS} ranks, not {size}"))),
    }
}

fn join(device: &Device, id: NcclId, (rank, size): (usize, usize)) -> Result<Communicator> {
    let no_gpu = || {
        Error::group(format!(
            "NCCL cannot reach the {device}; use `Group::from_mpi` or `Group::from_devices`"
        ))
    };
    let cuda = device.as_cuda().ok_or_else(no_gpu)?;
    Communicator::join(cuda, nccl::Id(id.0), (rank, size), message_bytes(size), DEFAULT_TIMEOUT)
}
