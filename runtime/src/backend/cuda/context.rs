//! What all the streams of one context share.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::result::stream;
use cudarc::driver::{CudaContext, CudaStream};

use super::doorbells::Doorbells;
use super::driver::During;
use super::make_current;
use super::pool::Pool;
use super::staging::Staging;
use crate::backend::Limits;
use crate::error::Result;

pub struct Context {
    pub pool: Pool,
    pub doorbells: Arc<Doorbells>,
    pub staging: Staging,
    aside: Mutex<Option<Arc<CudaStream>>>,
    // Last, so that it outlives the pool.
    cudarc: Arc<CudaContext>,
}

impl Context {
    /// `cudarc` is current.
    pub fn of(cudarc: &Arc<CudaContext>, limits: &Limits) -> Result<Arc<Self>> {
        static OPEN: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|context| context.strong_count() > 0);
        if let Some(known) = open.iter().filter_map(Weak::upgrade).find(|c| c.cudarc == *cudarc) {
            return Ok(known);
        }
        let context = Arc::new(Self {
            pool: Pool::new(cudarc.ordinal(), limits.memory_bytes).during("make a memory pool")?,
            doorbells: Doorbells::new(cudarc),
            staging: Staging::default(),
            aside: Mutex::default(),
            cudarc: Arc::clone(cudarc),
        });
        open.push(Arc::downgrade(&context));
        Ok(context)
    }

    /// A stream that follows no other. cudarc's own first one would wait for the whole context.
    pub fn aside(&self) -> Result<Arc<CudaStream>> {
        let mut aside = self.aside.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stream) = &*aside {
            return Ok(Arc::clone(stream));
        }
        make_current(&self.cudarc)?;
        let handle = stream::create(stream::StreamKind::NonBlocking).during("make a stream")?;
        // SAFETY: the stream is new, and whoever uses it keeps this context.
        Ok(Arc::clone(aside.insert(unsafe { self.cudarc.wrap_borrowed_stream(handle) })))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if make_current(&self.cudarc).is_err() {
            return;
        }
        self.staging.free();
        if let Ok(Some(aside)) = self.aside.get_mut() {
            // SAFETY: the handle is not used again, and the driver lets pending frees finish.
            let _ = unsafe { stream::destroy(aside.cu_stream()) };
        }
    }
}
