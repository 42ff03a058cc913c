//! A kernel with its arguments, ready to run.

pub mod argument_list;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod arguments;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod called;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod captures;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod closure;
#[cfg(feature = "nccl")]
pub mod digest;
pub mod fit;
pub mod fused;
pub mod grid;
#[allow(missing_docs, reason = "public only for the macros")]
mod options;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod shaped;
#[allow(missing_docs, reason = "in part public only for the macros")]
pub mod spawn;
mod spawning;
pub mod table;
pub mod tensor_map;

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use tracing::trace;

use crate::backend::{Kernel, Limits, OnceMap, Resources, Shape, Step, cuda, within_limit};
use crate::code::{Feature, Function, FusionPlan, Program, link};
use crate::error::{Error, Result};
use crate::host::device::queue::{Access, Role, Work};
use crate::host::graph::recording::Recording;
use crate::host::inspect::occupancy::check_resident;
use crate::host::launch::fit::check_shared;
use crate::host::{ArgumentList, Device, Grid, graph::recording};
use crate::host::{device::transaction, memory::lineage};

/// What calling a `#[kernel]` function gives: the kernel with its arguments, not yet run.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn count(threads: &mut [u32]) {
///     atomic::add(&mut threads[0], 1);
/// }
///
/// let dev = Device::auto()?;
/// let mut threads = dev.zeros(1)?;
/// assert!(count(&mut threads).cuda_source()?.contains("__global__ void count_kernel"));
/// count(&mut threads).launch(&dev, Grid::cover((10, 3), (8, 4)))?;
/// assert_eq!(threads.to_vec()?, [2 * 8 * 4]);
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[must_use = "a kernel does nothing until `.launch(&device, grid)` is called"]
pub struct Launch<'l> {
    pub(in crate::host) kernel: &'static Function,
    pub(in crate::host) arguments: ArgumentList<'l>,
}

impl Launch<'_> {
    /// Queues the kernel on `device`, compiling it first if this process has not yet done so.
    ///
    /// A panic in the kernel is returned by the device's next synchronising call.
    ///
    /// # Errors
    ///
    /// If a slice belongs to another device, an array has the wrong rank, the grid does not suit
    /// the kernel, a limit is exceeded, or the kernel cannot be compiled. Nothing has run then.
    #[inline]
    pub fn launch(self, device: &Device, grid: impl Into<Grid>) -> Result<()> {
        self.launch_on(device, grid.into(), Role::Work)
    }

    /// A launch that runs even behind a panic of its transaction, and must neither panic nor print.
    /// It may also run behind an earlier panic, with all of the transaction's kernels skipped.
    pub(crate) fn launch_cleanup(self, device: &Device, grid: impl Into<Grid>) -> Result<()> {
        self.launch_on(device, grid.into(), Role::Cleanup)
    }

    /// Compiles the kernel and loads it on `device` without running it, so that a later launch
    /// neither waits for a compiler nor fails for want of one. The arguments' values do not matter.
    ///
    /// # Errors
    ///
    /// If the kernel cannot be compiled.
    pub fn prepare(&self, device: &Device) -> Result<()> {
        if self.note_in_dry_run(device, Role::Work) {
            return Ok(());
        }
        if !self.arguments.tables.is_empty() {
            table::prepare(device)?;
        }
        self.loaded(device).map(drop)
    }

    /// The kernel that a launch would run now.
    pub(in crate::host) fn loaded<'d>(&self, device: &'d Device) -> Result<&'d Arc<dyn Kernel>> {
        match device.foreign_capture()? {
            Some((cuda, capture)) => {
                device.queue().load_for_capture((cuda, &capture), self.program()?, Role::Work)
            }
            None => device.kernel(self.program()?, Role::Work),
        }
    }

    /// The kernel as one self-contained file of CUDA C++. This needs neither a GPU nor a compiler.
    ///
    /// # Errors
    ///
    /// If the kernel's helpers are recursive.
    pub fn cuda_source(&self) -> Result<String> {
        Ok(cuda::source(self.program()?))
    }

    fn launch_on(&self, device: &Device, grid: Grid, role: Role) -> Result<()> {
        if let Some((position, misfit)) = self.arguments.misfit.as_deref() {
            return Err(misfit.error(*position, self.kernel.name));
        }
        let is_library = transaction::current(device.queue()).is_some();
        let submit =
            |arguments: &ArgumentList<'_>| self.submit(arguments, device, grid, role, is_library);
        match self.arguments.tables[..] {
            [] => submit(&self.arguments),
            _ => self.arguments.with_tables(device, &submit),
        }
    }

    fn submit(
        &self,
        arguments: &ArgumentList<'_>,
        device: &Device,
        grid: Grid,
        role: Role,
        is_library: bool,
    ) -> Result<()> {
        let is_recorded = recording::is_on(device);
        if is_recorded && self.note_in_dry_run(device, role) {
            return Ok(());
        }
        let program = self.program()?;
        let name = program.name;
        if let Some(foreign) = arguments.slices.iter().find(|slice| slice.device != device) {
            let what = format!("argument {} of kernel `{name}`", foreign.position);
            return Err(Error::WrongDevice { what });
        }
        let limit = Limits::ARGUMENT_BYTES as u128;
        within_limit(name, "bytes of arguments", arguments.parameters.size() as u128, limit)?;
        let Some(shape) = grid.resolve(program, arguments.each, device.limits())? else {
            return Ok(());
        };
        let foreign = if is_recorded { None } else { device.foreign_capture()? };
        let kernel = match &foreign {
            None => device.kernel(program, role)?,
            Some((cuda, capture)) => {
                device.queue().load_for_capture((cuda, capture), program, role)?
            }
        };
        check_resources(name, kernel.resources(), &shape, device.limits())?;
        if program.uses(Feature::GridBarriers) {
            check_resident(name, &**kernel, &shape, device)?;
        }
        let uses = arguments.slices.iter().map(|slice| (slice.region, slice.access));
        if is_library || uses.clone().any(|(_, access)| access == Access::Overwrite) {
            lineage::derive(uses.clone());
        }
        if is_recorded {
            let (kernel, parameters) = (Arc::clone(kernel), arguments.parameters.clone());
            let step = Step::Launch { kernel, shape, parameters };
            recording::with(device, |recording| recording.add_launch(step, role, uses));
            return Ok(());
        }
        trace!(target: "warpsmith", kernel = name, "launching");
        let work = if role == Role::Cleanup { Work::Cleanup } else { Work::Kernels(1) };
        let pointers = &mut arguments.parameters.pointers();
        // SAFETY: the macro gave the arguments that the kernel takes, the shape has been checked,
        // and the slices are this device's, which frees nothing before the work queued on it.
        let mut launch = || unsafe { kernel.launch(&shape, pointers) };
        if foreign.is_some() { launch() } else { device.queue().submit(work, uses, launch) }
    }

    pub(in crate::host) fn program(&self) -> Result<&'static Program> {
        linked(self.kernel, self.arguments.plan)
    }

    /// In a dry run, notes the kernel and says so.
    fn note_in_dry_run(&self, device: &Device, role: Role) -> bool {
        let note = |recording: &mut Recording| {
            recording.note_kernel(self.kernel, self.arguments.plan, role)
        };
        recording::with(device, note) == Some(true)
    }
}

pub(in crate::host) fn linked(
    kernel: &'static Function,
    plan: Option<&FusionPlan>,
) -> Result<&'static Program> {
    static LINKED: OnceMap<usize, Program> = OnceMap::new();
    static FUSED: OnceMap<(usize, FusionPlan), Program> = OnceMap::new();
    let key = std::ptr::from_ref(kernel).addr();
    let make = || {
        let (start, program) = (Instant::now(), link(kernel, plan)?);
        trace!(target: "warpsmith", kernel = program.name, elapsed = ?start.elapsed(), "linked");
        Ok(program)
    };
    match plan {
        None => LINKED.get_or_make(key, make),
        Some(plan) => FUSED.get_or_make((key, plan.clone()), make),
    }
}

fn check_resources(
    name: &'static str,
    needs: Resources,
    shape: &Shape,
    limits: &Limits,
) -> Result<()> {
    check_shared(name, needs.static_shared_bytes + shape.shared_bytes as usize, limits)?;
    let local = "bytes of local variables per thread";
    within_limit(name, local, needs.local_bytes as u128, Limits::LOCAL_BYTES as u128)?;
    let threads = "threads per block (`#[kernel(threads = ..)]` makes its registers fit)";
    let per_block: u32 = shape.threads.iter().product();
    within_limit(name, threads, per_block.into(), needs.max_threads.into())
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch").finish_non_exhaustive()
    }
}
