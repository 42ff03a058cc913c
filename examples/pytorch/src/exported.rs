//! An array of Warpsmith's, as Python's `from_dlpack` functions expect one.

use dlpark::python::{CudaStreamRequest, ExportRequest};
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};
use pyo3::prelude::*;
use warpsmith::Export;

use crate::call::exception;

#[pyclass(frozen)]
pub struct Exported(pub Export);

#[pymethods]
impl Exported {
    fn __dlpack_device__(&self) -> (u32, i32) {
        self.0.device().dlpack_device().into()
    }

    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__(
        &self,
        py: Python<'_>,
        stream: Option<&Bound<'_, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        let request = ExportRequest::parse(stream, max_version, dl_device, copy)?;
        let (place, stream) = (self.0.device().dlpack_device(), request.cuda_stream()?);
        let flags = DlpackFlags::empty();
        request.export_zero_copy(py, place, flags, || self.tensor(stream), || self.tensor(stream))
    }
}

impl Exported {
    fn tensor<M: ManagedTensorBase>(&self, stream: CudaStreamRequest) -> PyResult<Managed<M>> {
        let consumer = match stream {
            CudaStreamRequest::Omitted | CudaStreamRequest::NoSync => None,
            CudaStreamRequest::LegacyDefault => Some(1),
            CudaStreamRequest::PerThreadDefault => Some(2),
            CudaStreamRequest::Pointer(stream) => Some(stream as u64),
        };
        match consumer {
            // SAFETY: the protocol makes that a live stream of the array's GPU.
            Some(stream) => unsafe { self.0.tensor_for(stream) },
            None => self.0.tensor(),
        }
        .map_err(exception)
    }
}
