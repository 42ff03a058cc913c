//! Stands in for the linker until it lands.
#![allow(missing_docs, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use std::mem::MaybeUninit;

use super::Program;

pub struct Function(pub fn() -> Program);

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot link")]
pub struct LinkError;

pub fn link(function: &'static Function) -> Result<Program, LinkError> {
    Ok(function.0())
}

pub trait DeviceType {}
pub unsafe trait DeviceData: DeviceType + Copy + Send + Sync + 'static {}
pub unsafe trait AnyBits: DeviceData {}

macro_rules! scalars {
    ($($t:ty),*) => {$(
        impl DeviceType for $t {}
        unsafe impl DeviceData for $t {}
        unsafe impl AnyBits for $t {}
    )*};
}
scalars!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);

pub fn first_invalid<T: DeviceData>(_: &[MaybeUninit<T>]) -> Option<usize> {
    None
}
