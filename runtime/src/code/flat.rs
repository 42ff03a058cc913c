//! Values as lists of words: how constants reach the linker, and how the values of a `panic!` or
//! `println!` come back to be formatted by Rust itself.
//!
//! A scalar is one word, or two if it has 128 bits. An enum is its variant's number and then the
//! fields, a slice is its length and then the elements, and a reference is its target.

use bumpalo::Bump;

use super::levels::DeviceType;
use super::program::Message;

#[derive(Debug)]
pub(crate) enum Word {
    Bits(u64),
    Text(String),
}

#[derive(Debug, Default)]
pub struct Writer {
    pub(crate) words: Vec<Word>,
}

impl Writer {
    pub fn word(&mut self, bits: u64) {
        self.words.push(Word::Bits(bits));
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.words.push(Word::Text(text.to_owned()));
    }
}

/// Reads words, and makes up zeros when they run out.
#[derive(Debug)]
pub struct Reader<'a> {
    words: &'a [u64],
    messages: &'a [Message],
    /// Holds the targets of rebuilt references.
    pub(crate) arena: Bump,
    pub(crate) ran_out: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(words: &'a [u64], messages: &'a [Message]) -> Self {
        Self { words, messages, arena: Bump::new(), ran_out: false }
    }

    /// The next word, or `otherwise` if there is none.
    pub fn word_or(&mut self, otherwise: u64) -> u64 {
        let word = self.words.split_off_first().copied();
        self.ran_out |= word.is_none();
        word.unwrap_or(otherwise)
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.word_or(0)
    }

    /// The length of a slice, cut to the elements that have arrived.
    pub(crate) fn length<T: DeviceType>(&mut self) -> usize {
        const MOST_EMPTY_ELEMENTS: usize = 1 << 16;
        let length = self.word() as usize;
        let most = if size_of::<T>() == 0 { MOST_EMPTY_ELEMENTS } else { self.words.len() };
        self.ran_out |= length > most;
        length.min(most)
    }

    pub(crate) fn text(&mut self) -> &'a str {
        match self.messages.get(self.word_or(u64::MAX) as usize) {
            Some(Message::Text(text)) => text,
            _ => "",
        }
    }
}
