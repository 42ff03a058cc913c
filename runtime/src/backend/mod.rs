//! The two ways to run a [`Program`], behind one interface.

pub mod cache;
pub mod cpu;
pub mod cuda;
pub mod installed;
mod limits;
mod marker;
mod once_map;
pub mod polling;
mod properties;
mod refusal;
pub mod status;
mod step;
mod temporary;
pub mod tensor_map;
pub mod threads;

use std::any::Any;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::time::Instant;

pub use limits::{Limits, capability_of, check_features, within_limit};
pub use marker::Marker;
pub use once_map::OnceMap;
pub use properties::Properties;
pub use step::{Batch, Parameters, Step};

use crate::code::Program;
use crate::error::Result;
use crate::lang::tile::tensor_map::Descriptor;

/// The place of a byte in a back end's memory.
pub type Address = u64;

/// Some bytes of a back end's memory.
#[derive(Clone, Copy)]
pub struct ByteRange {
    pub address: Address,
    pub bytes: usize,
}

/// Host memory, padding included.
pub type Bytes = [MaybeUninit<u8>];

/// Every allocation starts at a multiple of this.
pub const ALIGNMENT: usize = 256;

/// Memory, and one queue of work on it. Each call takes effect after those made before it.
///
/// The `unsafe` methods need their addresses to lie in live allocations of this back end, for as
/// many bytes as they touch. The provided methods suit host memory and a queue that is always empty.
pub trait Backend: Any + Send + Sync {
    fn name(&self) -> &str;

    fn limits(&self) -> &Limits;

    /// Gives `None` when memory is short. `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Option<Address>>;

    /// `address` and `bytes` are those of a whole allocation, which no later call uses.
    unsafe fn free(&self, address: Address, bytes: usize);

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()>;

    /// `from` must stay as it is until the queue has passed this call.
    unsafe fn start_upload(&self, to: Address, from: &Bytes) -> Result<()>;

    /// The same for parts that go one after another. It may wait for the queue, where that is quicker.
    unsafe fn upload(&self, to: Address, parts: &[&Bytes]) -> Result<()>;

    /// Returns once `to` is filled.
    unsafe fn download(&self, to: &mut Bytes, from: Address) -> Result<()>;

    /// The two ranges do not overlap.
    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()>;

    /// Compiles the program, unless this process has done so, and ties it to a status block.
    fn load(&self, program: &'static Program, binding: status::Binding) -> Result<Box<dyn Kernel>>;

    /// Returns once the queue is empty.
    fn wait(&self) -> Result<()>;

    /// Gives back memory that is kept for reuse. The queue is empty.
    fn trim(&self) -> Result<()>;

    /// How many spawned grids can be unfinished at once, here and in the siblings.
    fn spawn_limit(&self) -> Result<usize>;

    /// The queue is empty.
    fn set_spawn_limit(&self, grids: usize) -> Result<()>;

    /// Another queue, which can use this one's memory.
    fn sibling(&self) -> Result<Arc<dyn Backend>>;

    fn properties(&self) -> Properties {
        let (name, limits) = (self.name().to_owned(), *self.limits());
        Properties { name, ordinal: None, limits, l2_cache_bytes: None }
    }

    fn tensor_map(&self, layout: &tensor_map::TensorLayout) -> Result<Descriptor> {
        Ok(layout.plain())
    }

    fn doorbell(&self) -> Result<status::MappedDoorbell> {
        Ok(Box::new(Box::<status::Doorbell>::default()))
    }

    /// The end of the queue as it is now.
    fn mark(&self) -> Result<Marker> {
        Ok(Marker::Passed(Instant::now()))
    }

    /// Holds back later calls until the marker, which may be of any back end, is passed.
    fn wait_for(&self, marker: &Marker) -> Result<()> {
        marker.wait()
    }

    /// As [`allocate`](Self::allocate), for host memory that transfers are fastest with.
    fn allocate_pinned(&self, bytes: usize) -> Result<Option<Address>> {
        self.allocate(bytes)
    }

    /// As [`free`](Self::free), but at once: no transfer of it is in any queue.
    unsafe fn free_pinned(&self, address: Address, bytes: usize) {
        // SAFETY: the caller vouches for the allocation.
        unsafe { self.free(address, bytes) }
    }

    /// `to` must be left alone until the queue has passed this call.
    unsafe fn start_download(&self, to: &mut Bytes, from: Address) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { self.download(to, from) }
    }

    /// A quicker way to queue these steps than one by one, if there is any. Their kernels are from
    /// this back end's [`load`](Self::load).
    fn batch(&self, _steps: &[Step]) -> Result<Option<Box<dyn Batch>>> {
        Ok(None)
    }
}

/// A program that is ready to run on one back end.
pub trait Kernel: Any + Send + Sync {
    fn resources(&self) -> Resources;

    /// Queues a run.
    ///
    /// # Safety
    ///
    /// `arguments` points to a value for each of the program's parameters, the slices among them
    /// and the kernel's status block are live memory of its back end, and `shape` is within limits.
    unsafe fn launch(&self, shape: &Shape, arguments: &mut [*mut c_void]) -> Result<()>;
}

/// What the compiler made a kernel need.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    pub static_shared_bytes: usize,
    pub local_bytes: usize,
    /// The largest block for which there are enough registers.
    pub max_threads: u32,
}

/// The size of a launch. No extent is zero.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: u32,
}
