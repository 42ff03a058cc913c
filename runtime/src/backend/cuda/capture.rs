//! A capture of the stream by the program that shares it, and what that program's graph needs of ours.
//!
//! Whatever must happen now, and not at each replay, is done on a stream *aside*.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use cudarc::driver::sys::{self, CUgraph, CUresult, CUstreamCaptureMode, CUstreamCaptureStatus};
use cudarc::driver::{CudaStream, result};

use super::Cuda;
use super::driver::{Driver, During};
use crate::backend::{Address, Backend};
use crate::error::{Error, Result};

type Block = (Address, usize);

/// It lives as long as the graph and any instance of that.
pub struct Capture {
    id: u64,
    pub aside: Arc<Cuda>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    /// What has been allocated during the capture.
    new: Vec<Address>,
    /// Those of them that have been freed, and that later work in the graph can reuse.
    scratch: Vec<Block>,
    /// Older allocations that have been freed. Each replay may read them.
    constants: Vec<Block>,
    owners: Vec<Arc<dyn Any + Send + Sync>>,
}

/// The captures of one stream.
#[derive(Default)]
pub struct Captures {
    latest: Weak<Capture>,
    /// Those whose constants the stream's own work may still use.
    unsettled: Vec<Arc<Capture>>,
}

impl Cuda {
    /// Whether the stream is being captured.
    pub fn is_captured(&self) -> bool {
        self.is_shared.load(Relaxed) && is_captured(&self.stream)
    }

    /// For calls that would spoil the capture.
    pub fn refuse_capture(&self, call: &'static str) -> Result<()> {
        if self.is_captured() { Err(Error::Capture { call }) } else { Ok(()) }
    }

    pub fn capture(&self) -> Result<Option<Arc<Capture>>> {
        if !self.is_captured() {
            return Ok(None);
        }
        let (id, graph) = self.capture_info()?;
        let mut captures = self.captures();
        if let Some(known) = captures.latest.upgrade().filter(|capture| capture.id == id) {
            return Ok(Some(known));
        }
        let capture = Arc::new(Capture { id, aside: self.aside()?, held: Mutex::default() });
        tie_to(graph, Arc::clone(&capture))?;
        captures.latest = Arc::downgrade(&capture);
        Ok(Some(capture))
    }

    /// Takes over an allocation that is freed during the capture.
    pub(super) fn free_after(&self, capture: Arc<Capture>, block: Block) {
        let mut held = capture.held();
        if held.new.contains(&block.0) {
            return held.scratch.push(block);
        }
        held.constants.push(block);
        let is_first = held.constants.len() == 1;
        drop(held);
        self.captures().unsettled.extend(is_first.then_some(capture));
    }

    /// The stream has been waited for.
    pub(super) fn settle_captures(&self) {
        if self.is_shared.load(Relaxed) {
            let settled = std::mem::take(&mut self.captures().unsettled);
            drop(settled);
        }
    }

    fn captures(&self) -> MutexGuard<'_, Captures> {
        self.captures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn capture_info(&self) -> Result<(u64, CUgraph)> {
        type GetInfo = unsafe extern "C" fn(
            sys::CUstream,
            *mut u32,
            *mut u64,
            *mut CUgraph,
            *mut c_void,
            *mut usize,
        ) -> CUresult;
        let (mut status, mut id, mut graph) = (0, 0, null_mut());
        // SAFETY: this is the function's type in cuda.h, and the stream is live.
        unsafe {
            let get_info: GetInfo = Driver::function("cuStreamGetCaptureInfo_v2")?;
            get_info(self.enter()?, &mut status, &mut id, &mut graph, null_mut(), null_mut())
                .during(JOIN)?;
        }
        if status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_ACTIVE as u32 {
            CUresult::CUDA_ERROR_STREAM_CAPTURE_INVALIDATED.during(JOIN)?;
        }
        Ok((id, graph))
    }
}

pub(super) fn is_captured(stream: &CudaStream) -> bool {
    super::enter(stream).is_ok_and(|stream| {
        // SAFETY: the stream is live.
        let status = unsafe { result::stream::is_capturing(stream) };
        status.is_ok_and(|status| status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    })
}

const JOIN: &str = "join the stream's capture";

fn tie_to(graph: CUgraph, capture: Arc<Capture>) -> Result<()> {
    /// The driver forbids calls from this thread. If no other can be had, the capture is leaked.
    unsafe extern "C" fn release(capture: *mut c_void) {
        // SAFETY: the pointer is from `into_raw` below, and the driver gives it back once.
        let capture =
            std::mem::ManuallyDrop::new(unsafe { Arc::<Capture>::from_raw(capture.cast()) });
        let _ = std::thread::Builder::new().spawn(move || {
            let _allowed = BesideCaptures::allow();
            drop(std::mem::ManuallyDrop::into_inner(capture));
        });
    }
    let (mut object, capture) = (null_mut(), Arc::into_raw(capture).cast_mut().cast());
    let unsynchronised = sys::CUuserObject_flags::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC as u32;
    let moved = sys::CUuserObjectRetain_flags::CU_GRAPH_USER_OBJECT_MOVE as u32;
    // SAFETY: the graph is being captured, and takes over the object's one reference.
    unsafe {
        sys::cuUserObjectCreate(&mut object, capture, Some(release), 1, unsynchronised)
            .during(JOIN)?;
        sys::cuGraphRetainUserObject(graph, object, 1, moved).during(JOIN)
    }
}

impl Capture {
    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The driver would make a node that allocates at each replay, from memory that no `trim` gives back.
    pub(super) fn allocate(&self, bytes: usize) -> Result<Option<Address>> {
        let mut held = self.held();
        if let Some(at) = held.scratch.iter().position(|block| block.1 == bytes) {
            return Ok(Some(held.scratch.swap_remove(at).0));
        }
        let address = self.aside.allocate(bytes)?;
        held.new.extend(address);
        self.aside.wait().map(|()| address)
    }

    /// Keeps `owner` for as long as the graph can be replayed.
    pub fn keep(&self, owner: Arc<dyn Any + Send + Sync>) {
        let owners = &mut self.held().owners;
        if !owners.iter().any(|known| Arc::ptr_eq(known, &owner)) {
            owners.push(owner);
        }
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        let Held { scratch, constants, .. } = &*self.held();
        for &(address, bytes) in scratch.iter().chain(constants) {
            // SAFETY: each is a whole allocation that its owner has given up, and no replay is left.
            unsafe { self.aside.free(address, bytes) };
        }
    }
}

/// Lets this thread allocate, load and wait while some stream is captured. By default, the driver would
/// refuse that and fail the capture, even that of another thread.
pub struct BesideCaptures(CUstreamCaptureMode);

impl BesideCaptures {
    pub fn allow() -> Self {
        let mut allowed = Self(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED);
        allowed.exchange();
        allowed
    }

    fn exchange(&mut self) {
        // SAFETY: this only swaps the thread's mode with ours.
        unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut self.0) };
    }
}

impl Drop for BesideCaptures {
    fn drop(&mut self) {
        self.exchange();
    }
}
