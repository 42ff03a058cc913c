//! The methods of masks.

use warpsmith_macros::twins;

use super::elements::{Vector, fold, reduce};
use super::families::Mask;
use super::vectors::with;
use crate::code::Supports;

#[twins(MaskTwins, inherent)]
#[bound(M: Vector<Element = bool>)]
impl<M: Supports<Mask>> M {
    fn any(self) -> bool {
        reduce(self, |a, b| a | b)
    }
    fn all(self) -> bool {
        reduce(self, |a, b| a & b)
    }
    fn bitmask(self) -> u32 {
        fold(self, |i| u32::from(self.element(i)) << i, |a, b| a | b)
    }
    fn test(self, index: usize) -> bool {
        assert!(index < M::LEN, "index out of bounds");
        self.element(index)
    }
}

#[twins(MaskMutTwins)]
#[bound(M: Vector<Element = bool>)]
impl<M: Supports<Mask>> M {
    fn set(&mut self, index: usize, value: bool) {
        assert!(index < M::LEN, "index out of bounds");
        *self = with(*self, index, value);
    }
}
