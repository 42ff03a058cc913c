//! DLPack, by which PyTorch, NumPy, CuPy, JAX and others share tensors.

mod export;
mod import;

use dlpark::ffi::{DLDataType, DLDevice};

pub use self::export::Export;
use crate::Device;

const TYPES: [(DLDataType, &str); 13] = [
    (DLDataType::BOOL, "bool"),
    (DLDataType::U8, "u8"),
    (DLDataType::U16, "u16"),
    (DLDataType::U32, "u32"),
    (DLDataType::U64, "u64"),
    (DLDataType::I8, "i8"),
    (DLDataType::I16, "i16"),
    (DLDataType::I32, "i32"),
    (DLDataType::I64, "i64"),
    (DLDataType::F16, "f16"),
    (DLDataType::BF16, "bf16"),
    (DLDataType::F32, "f32"),
    (DLDataType::F64, "f64"),
];

impl Device {
    /// Where DLPack says that this device's memory is.
    pub fn dlpack_device(&self) -> DLDevice {
        self.ordinal().map_or(DLDevice::CPU, |ordinal| DLDevice::cuda(ordinal as i32))
    }
}
