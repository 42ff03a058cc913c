//! Host memory that is about to be written whole.

use std::mem::MaybeUninit;

use crate::backend::threads::LARGE_BYTES;
use crate::error::{Error, Result};

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Room for `len` elements. Faults on small pages would take longer than the transfer, so it asks for huge ones.
pub fn allocate<T>(len: usize) -> Result<Box<[MaybeUninit<T>]>> {
    let mut room = Vec::<MaybeUninit<T>>::new();
    room.try_reserve_exact(len)
        .map_err(|_| Error::host_is_full(len as u128 * size_of::<T>() as u128))?;
    // SAFETY: there is that much room, and it needs no values.
    unsafe { room.set_len(len) };
    let (first, bytes) = (room.as_mut_ptr().cast::<u8>(), size_of_val(&*room));
    if bytes >= LARGE_BYTES {
        let head = first.addr().wrapping_neg() % HUGE_PAGE_BYTES;
        let whole_pages = (bytes - head) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        // SAFETY: the range is within the allocation, and the advice changes none of its bytes.
        unsafe { libc::madvise(first.add(head).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
    Ok(room.into_boxed_slice())
}
