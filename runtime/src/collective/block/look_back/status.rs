//! The tile status: entries that one block publishes and others wait for.

use crate::Result;
use crate::prelude::*;

/// What the blocks of one launch publish for each other, from [`LookBack::with_status`](super::LookBack::with_status).
//
// An entry has a word for every four bytes of its value. Each word carries the launch's stamp, so a
// reader needs no fence to know that it has them all.
#[derive(Debug, DeviceType, Arguments)]
pub struct TileStatus<'a> {
    words: &'a mut [u64],
    stamp: u32,
}

impl TileStatus<'_> {
    /// Calls `launch` with a status of this many entries, each for a `T` or a count.
    pub(crate) fn with<T: DeviceData>(
        dev: &Device,
        entries: usize,
        launch: impl FnOnce(TileStatusArgs<'_>) -> Result<()>,
    ) -> Result<()> {
        let len = entries.saturating_mul(spacing::<T>());
        dev.with_stamped_words(len, |words, stamp| launch(TileStatusArgs { words, stamp }))
    }
}

#[device]
impl TileStatus<'_> {
    /// Adds one to the count in an entry, and gives the count before.
    pub(crate) fn count<T: DeviceData>(&mut self, entry: usize) -> u32 {
        let word = &mut self.words[entry * spacing::<T>()];
        // The first to come here in a launch starts the count again.
        atomic::max(word, (self.stamp as u64) << 32);
        atomic::add(word, 1) as u32
    }

    pub(crate) fn publish<T: DeviceData>(&mut self, entry: usize, mut value: T) {
        let published = &mut self.words[entry * spacing::<T>()..][..words::<T>()];
        // SAFETY: the bytes are only read.
        let bytes = unsafe { mem::bytes_mut(&mut value) };
        #[unroll]
        for word in 0..words::<T>() {
            let mut bits = (self.stamp as u64) << 32;
            #[unroll]
            for i in 0..4 {
                if 4 * word + i < bytes.len() {
                    bits |= (bytes[4 * word + i] as u64) << (8 * i);
                }
            }
            atomic::store(&mut published[word], bits);
        }
    }

    /// What an entry holds, once it is published. `value` is any `T`.
    ///
    /// # Safety
    ///
    /// Only a `T` is ever published in the entry.
    pub(crate) unsafe fn read<T: DeviceData>(&self, entry: usize, mut value: T) -> Option<T> {
        let pairs = self.words[entry * spacing::<T>()..][..spacing::<T>()].as_chunks::<2>().0;
        // SAFETY: the value is used only if its bytes are all those of a `T` that was published.
        let (bytes, mut is_complete) = (unsafe { mem::bytes_mut(&mut value) }, true);
        #[unroll]
        for pair in 0..words::<T>().div_ceil(2) {
            let loaded = atomic::load_pair(&pairs[pair]);
            #[unroll]
            for at in 8 * pair..bytes.len().min(8 * pair + 8) {
                let bits = loaded[at / 4 % 2];
                is_complete &= (bits >> 32) as u32 == self.stamp;
                bytes[at] = (bits >> (at % 4 * 8)) as u8;
            }
        }
        if is_complete { Some(value) } else { None }
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read).
    pub(crate) unsafe fn wait_for<T: DeviceData>(&self, entry: usize, filler: T) -> T {
        loop {
            // SAFETY: the caller's promise.
            if let Some(value) = unsafe { self.read(entry, filler) } {
                return value;
            }
        }
    }
}

#[device]
fn words<T>() -> usize {
    mem::size_of::<T>().div_ceil(4)
}

/// Entries share no 32-byte sector of the cache, so publishing one does not disturb the readers
/// of another.
#[device]
fn spacing<T>() -> usize {
    words::<T>().next_multiple_of(4)
}
