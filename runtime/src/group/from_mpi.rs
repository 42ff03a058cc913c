//! Groups of the processes that `mpirun` has started.

use std::array;

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;

use super::ranks::Ranks;
use super::transport::mpi::{Mpi, start};
use super::{Group, NcclId, check_rank, join};
use crate::backend::cpu::Mode;
use crate::backend::cuda::nccl::Library;
use crate::backend::installed;
use crate::{Device, Result};

impl Group {
    /// Joins a group of all the processes of this MPI job. Without `mpirun`, that is one.
    ///
    /// The processes of one machine take its GPUs in turn, unless `WARPSMITH_DEVICE` names one. Otherwise the device
    /// is that of [`Device::auto`]. NCCL moves the data of GPUs, and MPI that of CPU devices.
    ///
    /// It starts MPI unless the program has, and then also ends it as the process exits.
    ///
    /// # Errors
    ///
    /// On every rank, if any has no device or lacks NCCL, or if only some have a GPU.
    pub fn from_mpi() -> Result<Self> {
        start()?;
        let world = SimpleCommunicator::world();
        Self::over(&world, device_for(world.split_shared(0).rank() as usize))
    }

    /// The same for the processes of a communicator, with devices of your choice.
    ///
    /// # Errors
    ///
    /// As for [`from_mpi`](Self::from_mpi).
    pub fn from_communicator(device: &Device, communicator: &SimpleCommunicator) -> Result<Self> {
        start()?;
        Self::over(communicator, Ok(device.clone()))
    }

    fn over(communicator: &SimpleCommunicator, device: Result<Device>) -> Result<Self> {
        let (rank, size) = (communicator.rank() as usize, communicator.size() as usize);
        check_rank(rank, size)?;
        let mut ranks = Ranks::new(Box::new(Mpi::new(communicator)), rank, size);
        let is_gpu = device.as_ref().is_ok_and(Device::is_gpu);
        let name =
            format_args!("`from_mpi` on {}", if is_gpu { "a GPU" } else { "the CPU device" });
        let id = device.clone().and_then(|_| match (is_gpu, rank) {
            (true, 0) => NcclId::new()
                .map(|id| id.0.as_chunks().0.iter().copied().map(usize::from_le_bytes).collect()),
            (true, _) => Library::get().map(|_| Vec::new()),
            (false, _) => Ok(Vec::new()),
        });
        let (id, device) = (ranks.agree(&name, None, id)?.swap_remove(0), device?);
        if !is_gpu {
            return Ok(Self::new(&device, ranks));
        }
        let id = NcclId(array::from_fn(|i| id[i / 8].to_le_bytes()[i % 8]));
        let joined = join(&device, id, (rank, size));
        ranks.agree(&name, None, joined.as_ref().map(|_| Vec::new()).map_err(Clone::clone))?;
        Ok(Self::new(&device, Ranks::new(Box::new(joined?), rank, size)))
    }
}

/// For the process with this number on its machine.
fn device_for(process: usize) -> Result<Device> {
    let is_any_gpu = installed::variable("WARPSMITH_DEVICE").is_none_or(|name| name == "cuda");
    let is_checked = Mode::from_environment()? == Mode::Checked;
    match if is_any_gpu && !is_checked { Device::cuda_count()? } else { 0 } {
        0 => Device::auto(),
        gpus => Device::cuda(process % gpus),
    }
}
