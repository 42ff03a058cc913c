//! The work that this thread gives a device while it captures it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::Step;
use crate::code::{Function, FusionPlan};
use crate::error::{Error, Result};
use crate::host::Device;
use crate::host::device::queue::{Access, Poison, Role};
use crate::host::memory::Region;

thread_local!(static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) });

pub struct Recording {
    pub device: Device,
    pub steps: Vec<Step>,
    /// How many of the steps are launches that a panic would stop.
    pub kernels: u64,
    /// A use of bytes that an earlier step has overwritten is left out.
    uses: BTreeSet<(Region, Access)>,
    overwritten: BTreeSet<Region>,
    /// The allocations that were made during the capture, by their numbers.
    new: BTreeMap<usize, Region>,
    /// Allocations whose contents a replay relies on.
    constants: Vec<Region>,
    /// New allocations that have been dropped again, and that later steps can reuse.
    scratch: Vec<Region>,
    /// The numbers of those that were.
    reused: BTreeSet<usize>,
    /// In a dry run, the kernels that were launched. They are not among the steps.
    noted: Option<Vec<Unlinked>>,
}

/// All that a program is linked and loaded from.
pub type Unlinked = (&'static Function, Option<FusionPlan>, Role);

/// What `work` gives `device` from this thread, without doing any of it.
pub fn record(device: &Device, work: impl FnOnce() -> Result<()>) -> Result<Recording> {
    run(device, None, work)
}

/// The kernels that `work` would launch on `device`, none of which is compiled for that.
pub fn dry_run(device: &Device, work: impl FnOnce() -> Result<()>) -> Result<Vec<Unlinked>> {
    Ok(run(device, Some(Vec::new()), work)?.noted.take().unwrap_or_default())
}

fn run(
    device: &Device,
    noted: Option<Vec<Unlinked>>,
    work: impl FnOnce() -> Result<()>,
) -> Result<Recording> {
    /// Ends the capture even if `work` panics.
    struct Stop;
    impl Drop for Stop {
        fn drop(&mut self) {
            drop(end());
        }
    }

    if RECORDING.with_borrow(Option::is_some) || device.is_captured() {
        return Err(Error::Capture { call: "start another capture" });
    }
    RECORDING.set(Some(Recording {
        device: device.clone(),
        steps: Vec::new(),
        uses: BTreeSet::new(),
        overwritten: BTreeSet::new(),
        kernels: 0,
        new: BTreeMap::new(),
        constants: Vec::new(),
        scratch: Vec::new(),
        reused: BTreeSet::new(),
        noted,
    }));
    let _stop = Stop;
    work()?;
    Ok(end().expect("only this call ends the capture"))
}

/// However a capture ends, nothing has written its results.
fn end() -> Option<Recording> {
    let recording = RECORDING.take()?;
    for result in recording.made().filter(|made| is_result(made)) {
        result.allocation.poison(result.range(), Poison::Unwritten(None));
    }
    Some(recording)
}

fn is_result(made: &Region) -> bool {
    made.allocation.maker.load(Relaxed) != 0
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

pub fn is_dry_run(device: &Device) -> bool {
    with(device, |recording| recording.noted.is_some()) == Some(true)
}

/// For calls that a graph cannot hold.
pub fn refuse(device: &Device, call: &'static str) -> Result<()> {
    if device.is_captured() { Err(Error::Capture { call }) } else { Ok(()) }
}

impl Recording {
    pub fn add_launch<'r>(
        &mut self,
        step: Step,
        role: Role,
        uses: impl Iterator<Item = (&'r Region, Access)>,
    ) {
        self.steps.push(step);
        self.kernels += u64::from(role == Role::Work);
        for (region, access) in uses.filter(|(region, _)| region.bytes > 0) {
            self.add_use(region, access);
        }
    }

    pub fn add_zero(&mut self, step: Step, to: &Region) {
        self.steps.push(step);
        self.add_use(to, Access::Overwrite);
    }

    fn add_use(&mut self, region: &Region, access: Access) {
        let longest = Region { bytes: usize::MAX, ..region.clone() };
        let nearest = self.overwritten.range(..=longest).next_back();
        if !nearest.is_some_and(|earlier| earlier.contains(region)) {
            self.uses.insert((region.clone(), access));
            self.overwritten.extend((access == Access::Overwrite).then(|| region.clone()));
        }
    }

    /// Notes the kernel if this is a dry run, and says whether it is.
    pub fn note_kernel(
        &mut self,
        kernel: &'static Function,
        plan: Option<&FusionPlan>,
        role: Role,
    ) -> bool {
        let Some(kernels) = &mut self.noted else { return false };
        if !kernels.iter().any(|k| ptr::eq(k.0, kernel) && (k.1.as_ref(), k.2) == (plan, role)) {
            kernels.push((kernel, plan.cloned(), role));
        }
        true
    }

    pub fn reuse(&mut self, bytes: u128) -> Option<Region> {
        let at = self.scratch.iter().position(|region| region.bytes as u128 == bytes)?;
        self.reused.insert(self.scratch[at].allocation_id());
        Some(self.scratch.swap_remove(at))
    }

    /// Notes an allocation that has just been made, and takes it over if this fails.
    pub fn add_new(&mut self, region: &Region) -> Result<()> {
        self.new.insert(region.allocation_id(), region.clone());
        // A buffer that outlives the capture can be read before any replay has written it.
        // SAFETY: the region is new.
        let cleared = unsafe { self.device.backend().zero(region.address, region.bytes) };
        cleared.inspect_err(|_| self.keep(region.clone()))
    }

    /// Takes over an allocation that has been dropped, since the steps may use it.
    pub fn keep(&mut self, region: Region) {
        let is_new = self.new.contains_key(&region.allocation_id());
        if is_new { &mut self.scratch } else { &mut self.constants }.push(region);
    }

    fn owned(&self) -> impl Iterator<Item = &Region> {
        self.constants.iter().chain(&self.scratch)
    }

    /// What the steps touch of memory that others own.
    pub fn borrowed(&self) -> Vec<(Region, Access)> {
        let owned: BTreeSet<_> = self.owned().map(Region::allocation_id).collect();
        let is_borrowed = |(region, _): &&(Region, _)| !owned.contains(&region.allocation_id());
        self.uses.iter().filter(is_borrowed).cloned().collect()
    }

    /// The allocations that were made during the capture and kept. Each replay writes them afresh.
    fn made(&self) -> impl Iterator<Item = &Region> {
        let dropped: BTreeSet<_> = self.scratch.iter().map(Region::allocation_id).collect();
        self.new.values().filter(move |region| !dropped.contains(&region.allocation_id()))
    }

    /// What a replay does to memory that lasts from one to the next.
    pub fn effects(&self) -> Vec<(Region, Access)> {
        let older =
            self.uses.iter().filter(|(old, _)| !self.new.contains_key(&old.allocation_id()));
        // A replay that is cut short may leave a dropped buffer's values in one that took its place.
        let remade = |made: &Region| {
            let is_lost = is_result(made) || self.reused.contains(&made.allocation_id());
            (made.clone(), if is_lost { Access::Remake } else { Access::Overwrite })
        };
        older.cloned().chain(self.made().map(remade)).collect()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        for region in self.owned() {
            // SAFETY: these are whole allocations, which no later replay can use.
            unsafe { self.device.free_now(region) }
        }
    }
}
