//! Large transfers of pageable memory, through page-locked buffers on several threads.
//!
//! The driver stages such memory too, but on one thread. Here each thread has two buffers, and fills or empties one while
//! the other is on the bus.

use std::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUpointer_attribute};

use super::{Cuda, GpuEvent};
use crate::backend::threads::{LARGE_BYTES, share_out};
use crate::backend::{Address, Backend, Bytes};
use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 1 << 20;

/// A context's pairs of buffers that no thread has. Freeing one waits for the whole GPU, so they are kept.
#[derive(Default)]
pub struct Staging(Mutex<Vec<Address>>);

impl Staging {
    fn idle(&self) -> MutexGuard<'_, Vec<Address>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The context is current.
    pub fn free(&self) {
        for pair in self.idle().drain(..) {
            // SAFETY: no transfer uses an idle pair.
            let _ = unsafe { result::free_host(pair as _) };
        }
    }
}

/// One thread's buffers, each with the end of its last transfer.
struct Pair<'a> {
    cuda: &'a Cuda,
    address: Address,
    transfers: [GpuEvent; 2],
}

impl<'a> Pair<'a> {
    fn take(cuda: &'a Cuda) -> Result<Self> {
        let transfers = [GpuEvent::untimed(&cuda.stream)?, GpuEvent::untimed(&cuda.stream)?];
        let (idle, bytes) = (cuda.context.staging.idle().pop(), 2 * BUFFER_BYTES);
        let address = if idle.is_some() { idle } else { cuda.allocate_pinned(bytes)? };
        let address = address.ok_or_else(|| Error::host_is_full(bytes as u128))?;
        Ok(Self { cuda, address, transfers })
    }

    /// The start of the buffer whose turn it is, once its last transfer has ended.
    fn buffer(&mut self, turn: usize, len: usize) -> Result<&mut Bytes> {
        self.transfers[turn % 2].wait()?;
        let first = self.address as usize + turn % 2 * BUFFER_BYTES;
        // SAFETY: the buffer is this thread's, and the GPU has finished with it.
        Ok(&mut unsafe { slice::from_raw_parts_mut(first as *mut _, BUFFER_BYTES) }[..len])
    }

    fn note_transfer(&self, turn: usize) -> Result<()> {
        self.transfers[turn % 2].record_on(&self.cuda.stream)
    }
}

impl Drop for Pair<'_> {
    fn drop(&mut self) {
        if self.transfers.iter().all(|transfer| transfer.wait().is_ok()) {
            self.cuda.context.staging.idle().push(self.address);
        }
    }
}

impl Cuda {
    /// Whether these parts are quicker to transfer here than by the driver.
    pub(super) fn stages(&self, parts: &[&Bytes]) -> Result<bool> {
        let [only] = parts else { return Ok(true) };
        if only.len() < LARGE_BYTES {
            return Ok(false);
        }
        self.enter()?;
        let (mut name, mut kind) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0u32);
        let (mut answer, address) = ((&raw mut kind).cast(), only.as_ptr() as Address);
        // SAFETY: this attribute has 32 bits, which stay zero for memory that the driver does not know.
        let _ = unsafe { sys::cuPointerGetAttributes(1, &mut name, &mut answer, address) };
        Ok(kind == 0)
    }

    /// # Safety
    ///
    /// As for [`Backend::upload`].
    pub(super) unsafe fn upload_staged(&self, to: Address, parts: &[&Bytes]) -> Result<()> {
        // Otherwise each thread would spin for as long as the queue is busy.
        self.wait()?;
        let mut bytes = 0;
        let ends = Vec::from_iter(parts.iter().map(|part| {
            bytes += part.len();
            bytes
        }));
        let shares =
            |share| (0..bytes).step_by(share).map(move |start| start..bytes.min(start + share));
        share_out(bytes, shares, |shares| {
            let mut pair = Pair::take(self)?;
            for (turn, start) in shares.flat_map(|share| share.step_by(BUFFER_BYTES)).enumerate() {
                let buffer = pair.buffer(turn, BUFFER_BYTES.min(bytes - start))?;
                gather(buffer, start, parts, &ends);
                // SAFETY: the caller vouches for the range, and the pair guards the buffer.
                unsafe { self.start_upload(to + start as Address, buffer) }?;
                pair.note_transfer(turn)?;
            }
            Ok(())
        })
    }

    /// # Safety
    ///
    /// As for [`Backend::download`].
    pub(super) unsafe fn download_staged(&self, to: &mut Bytes, from: Address) -> Result<()> {
        self.wait()?;
        let (bytes, first) = (to.len(), to.as_ptr().addr());
        share_out(
            bytes,
            |share| to.chunks_mut(share),
            |shares| {
                let (mut pair, mut behind) = (Pair::take(self)?, None::<&mut Bytes>);
                let pieces = shares.flat_map(|share| share.chunks_mut(BUFFER_BYTES));
                for (turn, piece) in pieces.map(Some).chain([None]).enumerate() {
                    if let Some(piece) = &piece {
                        let from = from + (piece.as_ptr().addr() - first) as Address;
                        // SAFETY: the caller vouches for the range, and the pair guards the buffer.
                        unsafe { self.start_download(pair.buffer(turn, piece.len())?, from) }?;
                        pair.note_transfer(turn)?;
                    }
                    if let Some(arrived) = std::mem::replace(&mut behind, piece) {
                        arrived.copy_from_slice(pair.buffer(turn - 1, arrived.len())?);
                    }
                }
                Ok(())
            },
        )
    }
}

/// Fills `to` from byte `start` of the parts together, which end at `ends`.
fn gather(mut to: &mut Bytes, mut start: usize, parts: &[&Bytes], ends: &[usize]) {
    let mut number = ends.partition_point(|&end| end <= start);
    while !to.is_empty() {
        let (part, rest) = (parts[number], ends[number] - start);
        let piece = to.split_off_mut(..rest.min(to.len())).expect("it is within");
        piece.copy_from_slice(&part[part.len() - rest..][..piece.len()]);
        (start, number) = (ends[number], number + 1);
    }
}

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;

    use super::*;

    #[test]
    fn any_stretch_of_the_parts_is_gathered() {
        let parts = [&b""[..], b"abc", b"", b"", b"d", b"efgh", b""]
            .map(|part| Vec::from_iter(part.iter().copied().map(MaybeUninit::new)));
        let parts = parts.each_ref().map(Vec::as_slice);
        for (start, end) in (0..8).flat_map(|start| (start..=8).map(move |end| (start, end))) {
            let mut to = vec![MaybeUninit::new(0); end - start];
            gather(&mut to, start, &parts, &[0, 3, 3, 3, 4, 8, 8]);
            // SAFETY: all the bytes are from text.
            assert_eq!(unsafe { to.assume_init_ref() }, &b"abcdefgh"[start..end]);
        }
    }
}
