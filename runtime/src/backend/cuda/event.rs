//! A point in a stream. cudarc's own events would take the error that it keeps for the program
//! that shares the context.

use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, CudaStream, result};

use super::capture::BesideCaptures;
use super::driver::{Driver, During};
use super::{enter, make_current};
use crate::error::Result;

const RECORD: &str = "record an event";

pub struct GpuEvent {
    handle: CUevent,
    context: Arc<CudaContext>,
}

// SAFETY: any thread may use the handle once it has made its context current.
unsafe impl Send for GpuEvent {}
// SAFETY: as for `Send`; the driver does its own locking.
unsafe impl Sync for GpuEvent {}

impl GpuEvent {
    pub fn record(stream: &CudaStream) -> Result<Self> {
        let event = Self::new(stream, CUevent_flags::CU_EVENT_DEFAULT)?;
        event.record_on(stream).map(|()| event)
    }

    /// One that counts as passed until it is recorded. It tells no time, for which a stream would pause.
    pub fn untimed(stream: &CudaStream) -> Result<Self> {
        Self::new(stream, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    fn new(stream: &CudaStream, flags: CUevent_flags) -> Result<Self> {
        enter(stream)?;
        let handle = result::event::create(flags).during(RECORD)?;
        Ok(Self { handle, context: Arc::clone(stream.context()) })
    }

    /// The stream is of the event's context.
    pub fn record_on(&self, stream: &CudaStream) -> Result<()> {
        // SAFETY: both are live.
        unsafe { result::event::record(self.handle, enter(stream)?) }.during(RECORD)
    }

    pub fn hold_back(&self, stream: &CudaStream) -> Result<()> {
        // SAFETY: both are live, and may be of any two contexts.
        unsafe { sys::cuStreamWaitEvent(enter(stream)?, self.handle, 0) }
            .during("make a stream wait")
    }

    pub fn wait(&self) -> Result<()> {
        make_current(&self.context)?;
        let _allowed = BesideCaptures::allow();
        // SAFETY: the event is live.
        unsafe { result::event::synchronize(self.handle) }.during("finish queued work")
    }

    pub fn is_passed(&self) -> Result<bool> {
        make_current(&self.context)?;
        let _allowed = BesideCaptures::allow();
        // SAFETY: the event is live.
        match unsafe { sys::cuEventQuery(self.handle) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            result => result.during("finish queued work").map(|()| true),
        }
    }

    pub fn since(&self, start: &Self) -> Result<Duration> {
        type Elapsed = unsafe extern "C" fn(*mut f32, CUevent, CUevent) -> CUresult;
        let mut milliseconds = 0.0;
        // SAFETY: this is the function's type in cuda.h, and both events are live.
        unsafe {
            let elapsed: Elapsed = Driver::function("cuEventElapsedTime")?;
            elapsed(&mut milliseconds, start.handle, self.handle).during("time work")?;
        }
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}

impl Drop for GpuEvent {
    fn drop(&mut self) {
        if make_current(&self.context).is_ok() {
            // SAFETY: the handle is not used again, and the driver lets pending waits finish.
            let _ = unsafe { result::event::destroy(self.handle) };
        }
    }
}
