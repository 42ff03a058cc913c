//! PyTorch's caching allocator, for a sort's scratch. PyTorch can reuse that as soon as the call returns.

use pyo3::prelude::*;
use warpsmith::{Allocator, Error, Result};

pub struct CachingAllocator {
    pub gpu: usize,
    /// As PyTorch numbers it.
    pub stream: u64,
}

impl Allocator for CachingAllocator {
    /// Warpsmith's own pool is quicker than a call of Python.
    fn least_bytes(&self) -> usize {
        64 << 20
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let allocate = |py: Python<'_>| -> PyResult<_> {
            let cuda = py.import("torch.cuda")?;
            match cuda.call_method1("caching_allocator_alloc", (bytes, self.gpu, self.stream)) {
                Err(error) if error.is_instance(py, &cuda.getattr("OutOfMemoryError")?) => Ok(None),
                address => address?.extract(),
            }
        };
        Python::attach(allocate).map_err(|error| Error::Foreign { problem: error.to_string() })
    }

    unsafe fn free(&self, address: u64, _: usize) {
        Python::attach(|py| {
            let cuda = py.import("torch.cuda");
            let freed =
                cuda.and_then(|cuda| cuda.call_method1("caching_allocator_delete", (address,)));
            if let Err(error) = freed {
                error.write_unraisable(py, None);
            }
        });
    }
}
