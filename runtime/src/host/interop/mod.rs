//! Memory and streams that belong to another program.

mod allocator;
mod raw;
mod with_cudarc;

pub use allocator::{Allocator, ForeignBlock};

use std::any::type_name;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::SyncOnDrop;

use crate::backend::cuda::{Capture, Cuda};
use crate::backend::{ALIGNMENT, Address};
use crate::error::{Error, Result};
use crate::host::Device;
use crate::host::device::WeakDevice;
use crate::host::memory::Region;
use crate::host::memory::buffer::check_element;
use crate::host::memory::slice::{Span, dereferences_to_slice};

/// Another program's memory, as a [`Slice`](crate::Slice). If it is cudarc's, dropping this tells cudarc of the
/// work that was queued on it, so that other streams wait for that.
pub struct Borrowed<'a, T> {
    span: Span<T>,
    _on_drop: Option<SyncOnDrop<'a>>,
}

/// As [`Borrowed`], to read only.
pub struct BorrowedRef<'a, T> {
    span: Span<T>,
    _on_drop: Option<SyncOnDrop<'a>>,
}

dereferences_to_slice!(mut Borrowed<'_, T>);
dereferences_to_slice!(BorrowedRef<'_, T>);

impl Device {
    /// The capture that the program which shares the stream is making.
    pub(in crate::host) fn foreign_capture(&self) -> Result<Option<(&Cuda, Arc<Capture>)>> {
        let Some(cuda) = self.as_cuda() else { return Ok(None) };
        Ok(cuda.capture()?.map(|capture| (cuda, capture)))
    }

    /// If there is such a capture, its graph keeps what `owner` gives, since each replay may use that memory.
    pub(crate) fn leave_to_foreign_graph<T: Send + Sync + 'static>(
        &self,
        owner: impl FnOnce() -> T,
    ) -> bool {
        let Ok(Some((_, capture))) = self.foreign_capture() else { return false };
        capture.keep(Arc::new(owner()));
        true
    }

    /// The memory has no owner to hand it over. So this waits for each other borrower whose writes
    /// to it may yet be lost, and hears of that.
    fn span_at<T>(&self, address: Address, len: usize) -> Result<Span<T>> {
        let region = foreign_region::<T>(address, len)?;
        // Work that is recorded by another program runs when that program says.
        let is_recorded = |dev: &Self| dev.as_cuda().is_some_and(Cuda::is_captured);
        for other in self.other_borrowers() {
            if other.queue().may_lose(&region) && !is_recorded(self) && !is_recorded(&other) {
                self.wait_for(&other.record()?)?;
            }
        }
        Ok(Span::new(self, region, len))
    }

    /// The other live devices that have borrowed anything. This one joins them.
    fn other_borrowers(&self) -> Vec<Self> {
        static BORROWERS: Mutex<Vec<WeakDevice>> = Mutex::new(Vec::new());
        let mut borrowers = BORROWERS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut others = Vec::from_iter(borrowers.iter().filter_map(WeakDevice::upgrade));
        others.retain(|other| other != self);
        *borrowers = others.iter().chain([self]).map(Self::downgrade).collect();
        others
    }
}

fn foreign_region<T>(address: Address, len: usize) -> Result<Region> {
    check_element::<T>()?;
    if len == 0 {
        return Ok(Region::foreign(ALIGNMENT as Address, 0));
    }
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok());
    let problem = match bytes.filter(|&bytes| address.checked_add(bytes as Address).is_some()) {
        _ if address == 0 => "the address is null".into(),
        _ if !address.is_multiple_of(align_of::<T>() as Address) => {
            format!("the address is not aligned to {} bytes", align_of::<T>())
        }
        None => "they do not fit in the address space".into(),
        Some(bytes) => return Ok(Region::foreign(address, bytes)),
    };
    let element = type_name::<T>();
    Err(Error::foreign(format!(
        "cannot borrow {len} elements of `{element}` at {address:#x}: {problem}"
    )))
}
