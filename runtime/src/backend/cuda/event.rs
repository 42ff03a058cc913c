//! A point in a stream.

use std::time::Duration;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUresult};
use cudarc::driver::{CudaEvent, CudaStream};

use super::driver::{Driver, During};
use crate::error::Result;

pub struct GpuEvent(CudaEvent);

impl GpuEvent {
    pub fn record(stream: &CudaStream) -> Result<Self> {
        let event = stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        event.map(Self).during("record an event")
    }

    pub fn hold_back(&self, stream: &CudaStream) -> Result<()> {
        stream.wait(&self.0).during("make a stream wait")
    }

    pub fn wait(&self) -> Result<()> {
        self.0.synchronize().during("finish queued work")
    }

    pub fn is_passed(&self) -> Result<bool> {
        self.0.try_is_complete().during("finish queued work")
    }

    pub fn since(&self, start: &Self) -> Result<Duration> {
        type Elapsed = unsafe extern "C" fn(*mut f32, CUevent, CUevent) -> CUresult;
        let mut milliseconds = 0.0;
        // SAFETY: this is the function's type in cuda.h, and both events are live.
        unsafe {
            let elapsed: Elapsed = Driver::function("cuEventElapsedTime")?;
            elapsed(&mut milliseconds, start.0.cu_event(), self.0.cu_event())
                .during("time work")?;
        }
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}
