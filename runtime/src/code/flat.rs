//! Values as lists of words: how constants reach the linker, and how the values of a `panic!` or
//! `println!` come back to be formatted by Rust itself.
//!
//! A scalar is one word, or two if it has 128 bits. An enum is its variant's number and then the
//! fields, a slice is its length and then the elements, and a reference is its target.

use bumpalo::Bump;

use super::levels::DeviceType;
use super::program::Message;
use super::types::{Shape, Type};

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
    /// A user's type holds one of those references. It may call it `'static`, and its `Display` keep it.
    is_lent_for_ever: bool,
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        if self.is_lent_for_ever {
            std::mem::forget(std::mem::take(&mut self.arena));
        }
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(words: &'a [u64], messages: &'a [Message]) -> Self {
        Self { words, messages, arena: Bump::new(), ran_out: false, is_lent_for_ever: false }
    }

    /// The next word, or `otherwise` if there is none.
    fn word_or(&mut self, otherwise: u64) -> u64 {
        let word = self.words.split_off_first().copied();
        self.ran_out |= word.is_none();
        word.unwrap_or(otherwise)
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.word_or(0)
    }

    /// Starts on a value of a user's type, and gives its variant. Without words to go by, that is
    /// one whose value ends, for the type may refer to itself.
    pub fn variant(&mut self, ty: &Type) -> usize {
        const MOST_REFERENCES: usize = 8;
        let parts = || (0..ty.variant_count()).flat_map(|variant| ty.fields(variant));
        self.is_lent_for_ever |= parts().any(|(_, part)| part.holds_reference());
        if !matches!(ty.shape, Shape::Enum(..)) {
            return 0;
        }
        match self.word_or(u64::MAX) as usize {
            variant if variant < ty.variant_count() => variant,
            _ => {
                (0..MOST_REFERENCES).find_map(|depth| ty.variant_ending_within(depth)).unwrap_or(0)
            }
        }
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
