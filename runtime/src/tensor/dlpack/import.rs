//! Takes another library's tensor, and gives it back once the device has done with it.

use std::marker::PhantomData;

use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDevice, DLDeviceType};
use dlpark::{AllocationDeleter, DlpackFlags, Managed, ManagedTensorBase};

use super::TYPES;
use crate::{Device, Error, Result, Tensor};

impl Device {
    /// Uses a DLPack tensor on this device without a copy, and keeps its owner alive.
    ///
    /// On a GPU, `producer` is the [raw stream](Self::from_raw_stream) on which the owner uses the tensor. This device
    /// waits for that stream now, and that stream for this device when the result is dropped. The host does not wait.
    ///
    /// Without one, the owner must have made the tensor ready for our [`raw_stream`](Self::raw_stream), as Python's
    /// `__dlpack__(stream=..)` does. Dropping the result then waits for this device.
    ///
    /// # Safety
    ///
    /// The tensor describes live memory. While the result lives, nothing else writes that, nor reads what is written
    /// through the result. The `producer` outlives the result.
    ///
    /// # Errors
    ///
    /// If the tensor is malformed, on another device, or of no [`Element`](crate::Element) type; or during a capture,
    /// unless the `producer` is this device's own stream. It is given back to its owner then.
    pub unsafe fn import_dlpack<M: ManagedTensorBase>(
        &self,
        tensor: Managed<M>,
        producer: Option<u64>,
    ) -> Result<Tensor<'static>> {
        let malformed = |error| Error::foreign(format!("the DLPack tensor is malformed: {error}"));
        let described = tensor.validate().map_err(malformed)?;
        self.expect_to_reach(described.device())?;
        let element_type = element_type(described.dtype())?;
        let shape = described.shape().iter().map(|&extent| extent as usize).collect();
        let strides = described.strides_or_compact().map_err(malformed)?;
        let size = described.dtype().bits / 8;
        let strides = strides.iter().map(|&stride| signed(stride, size)).collect();
        let address = (described.data_ptr() as u64).wrapping_add(described.byte_offset());
        let is_read_only = tensor.flags().contains(DlpackFlags::READ_ONLY);
        match producer {
            // SAFETY: the caller's promise.
            Some(stream) => unsafe { self.wait_for_raw_stream(stream) }?,
            None if self.is_captured() => {
                return Err(Error::Capture { call: "import a tensor without its stream" });
            }
            None => {}
        }
        let loan = Loan { device: self.clone(), producer, deleter: Some(tensor.into_deleter()) };
        Ok(Tensor {
            device: self.clone(),
            address,
            element_type,
            shape,
            strides,
            is_read_only,
            _owner: Some(Box::new(loan)),
            _borrow: PhantomData,
        })
    }

    fn expect_to_reach(&self, place: DLDevice) -> Result<()> {
        let own = self.dlpack_device();
        let is_reached = match place.device_type {
            DLDeviceType::CPU | DLDeviceType::CUDAHOST => !self.is_gpu(),
            DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED => {
                self.is_gpu() && place.device_id == own.device_id
            }
            _ => false,
        };
        if is_reached {
            return Ok(());
        }
        Err(Error::foreign(format!(
            "the tensor is on {}, but the device is {}",
            name(place),
            name(own)
        )))
    }
}

/// Its owner may reuse the memory as soon as the deleter has run.
struct Loan {
    device: Device,
    producer: Option<u64>,
    deleter: Option<AllocationDeleter>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: the importer has promised that the stream outlives this.
        let hold_back = |stream| unsafe { self.device.hold_back_raw_stream(stream) }.is_ok();
        let later =
            || Self { device: self.device.clone(), producer: None, deleter: self.deleter.take() };
        if !self.producer.is_some_and(hold_back) && !self.device.leave_to_foreign_graph(later) {
            // This fails too only in a broken context, where nothing runs any more.
            let _ = self.device.drain(false);
        }
    }
}

/// CuPy divides a negative stride in bytes by the element's size as if it had no sign.
fn signed(stride: i64, size: u8) -> isize {
    let bytes = (stride as usize).checked_mul(size.into());
    bytes.map_or(stride as isize, |bytes| bytes as isize / isize::from(size))
}

fn name(DLDevice { device_type, device_id }: DLDevice) -> String {
    match device_type {
        DLDeviceType::CPU | DLDeviceType::CUDAHOST => "the CPU".into(),
        DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED => format!("GPU {device_id}"),
        DLDeviceType(other) => format!("a device of DLPack's type {other}"),
    }
}

fn element_type(given: DLDataType) -> Result<&'static str> {
    let known = TYPES.iter().find(|(known, _)| known.matches(given)).map(|&(_, name)| name);
    known.ok_or_else(|| {
        let DLDataType { code, bits, lanes } = given;
        let name = match code {
            DLDataTypeCode::COMPLEX if lanes == 1 => format!("complex{bits}"),
            DLDataTypeCode(code) => format!("DLPack's type {code} with {lanes} x {bits} bits"),
        };
        Error::foreign(format!("a tensor of {name} cannot be imported; only one of bool, an integer, f16, bf16, f32 or f64 can"))
    })
}
