//! The work that this thread gives a device while it captures it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ptr;

use super::Device;
use super::memory::{AllocationId, Region};
use crate::backend::Step;
use crate::code::{Function, Recipe};
use crate::error::{Error, Result};

thread_local!(static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) });

pub struct Recording {
    pub device: Device,
    pub steps: Vec<Step>,
    /// What the steps touch, and whether they write it.
    uses: BTreeSet<(Region, bool)>,
    /// The allocations that were made during the capture.
    new: BTreeSet<AllocationId>,
    /// Allocations whose contents a replay relies on.
    constants: Vec<Region>,
    /// New allocations that have been dropped again, and that later steps can reuse.
    scratch: Vec<Region>,
    /// In a rehearsal, the kernels that were launched. They are not among the steps.
    rehearsed: Option<Vec<Unlinked>>,
}

/// All that a program is linked from.
pub type Unlinked = (&'static Function, Option<Recipe>);

/// What `work` gives `device` from this thread, without doing any of it.
pub fn record(device: &Device, work: impl FnOnce() -> Result<()>) -> Result<Recording> {
    run(device, None, work)
}

/// The kernels that `work` would launch on `device`, none of which is compiled for that.
pub fn rehearse(device: &Device, work: impl FnOnce() -> Result<()>) -> Result<Vec<Unlinked>> {
    Ok(run(device, Some(Vec::new()), work)?.rehearsed.take().unwrap_or_default())
}

fn run(
    device: &Device,
    rehearsed: Option<Vec<Unlinked>>,
    work: impl FnOnce() -> Result<()>,
) -> Result<Recording> {
    /// Ends the capture even if `work` panics.
    struct Stop;
    impl Drop for Stop {
        fn drop(&mut self) {
            drop(RECORDING.take());
        }
    }

    if RECORDING.with_borrow(Option::is_some) {
        return Err(Error::Capture { call: "start another capture" });
    }
    RECORDING.set(Some(Recording {
        device: device.clone(),
        steps: Vec::new(),
        uses: BTreeSet::new(),
        new: BTreeSet::new(),
        constants: Vec::new(),
        scratch: Vec::new(),
        rehearsed,
    }));
    let _stop = Stop;
    work()?;
    Ok(RECORDING.take().expect("only this call ends the capture"))
}

/// Does `change` if this thread is capturing `device`.
pub fn with<R>(device: &Device, change: impl FnOnce(&mut Recording) -> R) -> Option<R> {
    // A buffer can be dropped after the thread's locals.
    let changed = RECORDING.try_with(|recording| {
        recording.borrow_mut().as_mut().filter(|recording| recording.device == *device).map(change)
    });
    changed.ok().flatten()
}

pub fn is_on(device: &Device) -> bool {
    with(device, |_| ()).is_some()
}

/// For calls that a graph cannot hold.
pub fn refuse(device: &Device, call: &'static str) -> Result<()> {
    if is_on(device) { Err(Error::Capture { call }) } else { Ok(()) }
}

impl Recording {
    pub fn add(&mut self, step: Step, uses: impl Iterator<Item = (Region, bool)>) {
        self.steps.push(step);
        self.uses.extend(uses.filter(|(region, _)| region.bytes > 0));
    }

    /// Notes the kernel if this is a rehearsal, and says whether it is.
    pub fn rehearse(&mut self, kernel: &'static Function, recipe: Option<&Recipe>) -> bool {
        let Some(kernels) = &mut self.rehearsed else { return false };
        if !kernels.iter().any(|known| ptr::eq(known.0, kernel) && known.1.as_ref() == recipe) {
            kernels.push((kernel, recipe.cloned()));
        }
        true
    }

    pub fn allocate(&mut self, bytes: u128) -> Result<Region> {
        if let Some(at) = self.scratch.iter().position(|region| region.bytes as u128 == bytes) {
            return Ok(self.scratch.swap_remove(at));
        }
        let region = self.device.allocate_now(bytes)?;
        self.new.insert(region.allocation);
        // A buffer that outlives the capture can be read before any replay has written it.
        // SAFETY: the region is new.
        let cleared = unsafe { self.device.backend().zero(region.address, region.bytes) };
        cleared.inspect_err(|_| self.keep(region)).map(|()| region)
    }

    pub fn allocate_constant(&mut self, bytes: usize) -> Result<Region> {
        self.device.allocate_now(bytes as u128).inspect(|&region| self.constants.push(region))
    }

    /// Takes over an allocation that has been dropped, since the steps may use it.
    pub fn keep(&mut self, region: Region) {
        let is_new = self.new.contains(&region.allocation);
        if is_new { &mut self.scratch } else { &mut self.constants }.push(region);
    }

    fn owned(&self) -> impl Iterator<Item = &Region> {
        self.constants.iter().chain(&self.scratch)
    }

    /// What the steps touch of memory that others own, and whether they write it.
    pub fn borrowed(&self) -> Vec<(Region, bool)> {
        let owned: BTreeSet<_> = self.owned().map(|region| region.allocation).collect();
        self.uses
            .iter()
            .copied()
            .filter(|(region, _)| !owned.contains(&region.allocation))
            .collect()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        for region in self.owned() {
            // SAFETY: these are whole allocations, which no later replay can use.
            unsafe { self.device.backend().free(region.address, region.bytes) }
        }
    }
}
