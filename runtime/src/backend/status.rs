//! The block of device memory in which kernels leave panics and printed lines.
//!
//! `status.h` declares the same layout, and writes it.

use std::sync::atomic::AtomicU32;

use super::Address;

/// The words that a panic's values, or the text of a built-in panic, may take.
pub const PANIC_WORDS: usize = 256;
/// The words of printed values that fit between two synchronising calls.
pub const LOG_WORDS: usize = 1 << 19;
/// In place of a message's number: the words are two values and then a C string to put them in.
pub const BUILT_IN: u32 = u32::MAX;

/// The start of the block. The log follows it: for each line a word with the kernel's number
/// above the message's, a count, and that many words.
#[repr(C)]
pub struct Status {
    /// The address of the [`Doorbell`].
    pub doorbell: Address,
    /// Set by the first thread to panic, which then fills `panic`.
    pub claim: u32,
    /// The words reserved in the log, including those of lines that did not fit.
    pub log_len: u64,
    pub lines_dropped: u64,
    pub panic: PanicRecord,
}

#[repr(C)]
pub struct PanicRecord {
    pub kernel: u32,
    pub site: u32,
    pub message: u32,
    pub len: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub words: [u64; PANIC_WORDS],
}

/// Where a loaded kernel reports, and the number by which it signs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Binding {
    pub status: Address,
    pub kernel: u64,
}

/// A word of host memory that kernels set after writing to the block, so that a synchronising
/// call need not download the block to learn that it is empty.
pub struct Doorbell<'a> {
    pub word: &'a AtomicU32,
    /// The word as kernels see it.
    pub address: Address,
}

impl PanicRecord {
    /// The text of a [`BUILT_IN`] panic.
    pub fn built_in_message(&self) -> String {
        let bytes = self.words[2..].iter().flat_map(|word| word.to_ne_bytes());
        let format: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let format = String::from_utf8_lossy(&format).into_owned();
        self.words[..2]
            .iter()
            .fold(format, |text, value| text.replacen("{}", &value.to_string(), 1))
    }

    /// Makes this a [`BUILT_IN`] panic that says `text`, or as much of it as fits.
    pub fn set_built_in_message(&mut self, text: &str) {
        self.message = BUILT_IN;
        let mut bytes = text.bytes();
        for word in &mut self.words[2..] {
            *word = u64::from_ne_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(0)));
        }
    }
}
