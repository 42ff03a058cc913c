//! What kind of number a type is, for choices that the compiler makes.

use crate::code::{Scalar, Shape};
use crate::prelude::*;

pub const fn is_float<T: DeviceType>() -> bool {
    is_half::<T>() || matches!(T::TYPE.shape, Shape::Scalar(Scalar::F32 | Scalar::F64))
}

pub const fn is_double<T: DeviceType>() -> bool {
    matches!(T::TYPE.shape, Shape::Scalar(Scalar::F64))
}

pub const fn is_half<T: DeviceType>() -> bool {
    matches!(T::TYPE.shape, Shape::Scalar(Scalar::Half(_)))
}

pub const fn is_f16<T: DeviceType>() -> bool {
    matches!(T::TYPE.shape, Shape::Scalar(Scalar::Half(name)) if matches!(name.as_bytes(), b"ws::f16"))
}
