//! Work that is written down, to be queued later and as often as wanted.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Address, Backend, Kernel, Shape};
use crate::error::Result;

/// The values of a kernel's parameters, laid out as the fields of a C struct. Those of most kernels
/// need no allocation.
#[derive(Clone, Default)]
pub struct Parameters {
    bytes: SmallVec<[MaybeUninit<u8>; 256]>,
    offsets: SmallVec<[u32; 32]>,
}

impl Parameters {
    #[inline]
    pub fn push(&mut self, value: &[MaybeUninit<u8>], align: usize) {
        let offset = self.bytes.len().next_multiple_of(align);
        self.bytes.resize(offset, MaybeUninit::uninit());
        self.bytes.extend_from_slice(value);
        // A launch refuses parameters long before they are this large.
        self.offsets.push(offset as u32);
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// A pointer to each parameter. Both back ends only read them, and need no alignment.
    pub fn pointers(&self) -> SmallVec<[*mut c_void; 32]> {
        let start = self.bytes.as_ptr().cast_mut();
        self.offsets.iter().map(|&offset| start.wrapping_add(offset as usize).cast()).collect()
    }
}

#[allow(clippy::large_enum_variant, reason = "most steps are launches")]
pub enum Step {
    Launch { kernel: Arc<dyn Kernel>, shape: Shape, parameters: Parameters },
    Zero { to: Address, bytes: usize },
    Copy { to: Address, from: Address, bytes: usize },
}

impl Step {
    /// # Safety
    ///
    /// As for the method of [`Kernel`] or [`Backend`] that has the step's name.
    pub unsafe fn queue(&self, backend: &dyn Backend) -> Result<()> {
        // SAFETY: the caller vouches for the step.
        unsafe {
            match self {
                Self::Launch { kernel, shape, parameters } => {
                    kernel.launch(shape, &mut parameters.pointers())
                }
                Self::Zero { to, bytes } => backend.zero(*to, *bytes),
                Self::Copy { to, from, bytes } => backend.copy(*to, *from, *bytes),
            }
        }
    }
}

/// Steps that a back end can queue in one call.
pub trait Batch: Send + Sync {
    /// # Safety
    ///
    /// As for [`Step::queue`], for each step. Their kernels are still loaded.
    unsafe fn queue(&self) -> Result<()>;
}
