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

    // These are what `torch.cuda.caching_allocator_alloc` and `_delete` call. A Ctrl-C would be raised
    // inside their Python code, and lost.
    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let allocate = |py: Python<'_>| -> PyResult<_> {
            let torch = py.import("torch._C")?;
            let current = torch.call_method1("_cuda_exchangeDevice", (self.gpu,))?;
            let address =
                torch.call_method1("_cuda_cudaCachingAllocator_raw_alloc", (bytes, self.stream));
            torch.call_method1("_cuda_maybeExchangeDevice", (current,))?;
            match address {
                Err(error) if error.is_instance(py, &torch.getattr("OutOfMemoryError")?) => {
                    Ok(None)
                }
                address => address?.extract(),
            }
        };
        Python::attach(allocate).map_err(|error| Error::Foreign { problem: error.to_string() })
    }

    unsafe fn free(&self, address: u64, _: usize) {
        Python::attach(|py| {
            let free = |torch: Bound<'_, PyModule>| {
                torch.call_method1("_cuda_cudaCachingAllocator_raw_delete", (address,)).map(drop)
            };
            if let Err(error) = py.import("torch._C").and_then(free) {
                error.write_unraisable(py, None);
            }
        });
    }
}
