//! What a back end makes a tensor map of.

use super::Address;
use crate::lang::tile::tensor_map::Descriptor;

pub const MAX_RANK: usize = 5;

/// An array and the box in which it is copied. The axis along a line comes first, and then the axis of the lines.
pub struct TensorLayout {
    pub start: Address,
    pub element_bytes: usize,
    pub rank: usize,
    /// None is zero.
    pub extents: [u64; MAX_RANK],
    /// In bytes. All but the first are multiples of 16.
    pub strides: [u64; MAX_RANK],
    pub lines: u32,
}

impl TensorLayout {
    /// As the CPU device's `tensor_map.h` reads it.
    pub fn plain(&self) -> Descriptor {
        let mut words = [self.start].into_iter().chain(self.extents).chain(self.strides);
        Descriptor { words: std::array::from_fn(|_| words.next().unwrap_or(0)) }
    }
}
