//! How much of a multiprocessor a kernel can keep busy.

use crate::backend::{Kernel, Limits, Shape, within_limit};
use crate::error::Result;
use crate::host::launch::fit::check_shared;
use crate::host::{Device, Grid, Inspection, Launch};
use crate::lang::gpu::warp::SIZE as WARP;

/// A multiprocessor has four schedulers, each with its own registers.
const SCHEDULERS: u32 = 4;
const REGISTERS_PER_SCHEDULER: u32 = 16 << 10;
/// A warp gets registers in multiples of this.
const REGISTER_UNIT: u32 = 256;

/// How many of a kernel's blocks run on a multiprocessor at once, from [`Launch::occupancy`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// Zero if a block needs more registers than there are.
    pub blocks_per_multiprocessor: u32,
    /// Their warps as a share of the most that a multiprocessor holds, from 0 to 1.
    pub fraction: f64,
}

impl Launch<'_> {
    /// The kernel's occupancy in blocks of `threads`, each with this much dynamic shared memory.
    /// A GPU asks its driver. The CPU device works it out for its card, which needs NVRTC.
    ///
    /// # Errors
    ///
    /// If such blocks do not suit the kernel or exceed a limit, or the kernel cannot be compiled.
    pub fn occupancy(
        &self,
        device: &Device,
        threads: u32,
        shared_bytes: usize,
    ) -> Result<Occupancy> {
        let (program, limits) = (self.program()?, device.limits());
        let grid = Grid::new(program.cluster, threads).shared_bytes(shared_bytes);
        let shape = grid.resolve(program, None, limits)?.expect("the grid has a block");
        let blocks = if device.is_gpu() {
            let kernel = self.loaded(device)?;
            check_shared(
                program.name,
                kernel.resources().static_shared_bytes + shared_bytes,
                limits,
            )?;
            crate::backend::cuda::resident_blocks(&**kernel, &shape)?
        } else {
            let kernel = Inspection::of(program, &limits.target())?;
            check_shared(program.name, kernel.shared_bytes + shared_bytes, limits)?;
            resident_blocks(kernel.registers, kernel.shared_bytes, &shape, limits)
        };
        let resident_threads = blocks * threads.next_multiple_of(WARP);
        let fraction = f64::from(resident_threads) / f64::from(limits.threads_per_multiprocessor);
        Ok(Occupancy { blocks_per_multiprocessor: blocks, fraction })
    }
}

/// Refuses a grid whose blocks cannot all run at once. The CPU device leaves registers out of that.
pub(in crate::host) fn check_resident(
    name: &'static str,
    kernel: &dyn Kernel,
    shape: &Shape,
    device: &Device,
) -> Result<()> {
    let limits = device.limits();
    let each = match device.is_gpu() {
        true => crate::backend::cuda::resident_blocks(kernel, shape)?,
        false => resident_blocks(0, kernel.resources().static_shared_bytes, shape, limits),
    };
    let blocks = shape.blocks.into_iter().map(u128::from).product();
    let resource = "blocks that run at once, for its `grid::sync`";
    within_limit(name, resource, blocks, (each * limits.multiprocessors).into())
}

fn resident_blocks(registers: u32, static_shared: usize, shape: &Shape, limits: &Limits) -> u32 {
    let warps = shape.threads.iter().product::<u32>().div_ceil(WARP);
    let warp_registers = (registers.max(1) * WARP).next_multiple_of(REGISTER_UNIT);
    let by_registers = REGISTERS_PER_SCHEDULER / warp_registers * SCHEDULERS / warps;
    let by_threads = limits.threads_per_multiprocessor / WARP / warps;

    // From sm_80 on, the system takes a KiB of each block's shared memory.
    let (reserved, unit) = if limits.compute_capability >= (8, 0) { (1024, 128) } else { (0, 256) };
    let shared = (static_shared + shape.shared_bytes as usize + reserved).next_multiple_of(unit);
    let by_shared = limits.shared_bytes_per_multiprocessor.checked_div(shared);
    let by_shared = by_shared.map_or(u32::MAX, |blocks| blocks as u32);
    by_registers.min(by_threads).min(by_shared).min(limits.blocks_per_multiprocessor)
}
