//! The twins of `char`, and the ASCII methods of that, `u8` and `[u8]`.

use warpsmith_macros::twins;

use crate::code::{Header, Supports};

const HEADER: &Header = &Header { name: "ascii.h", text: include_str!("ascii.h"), needs: &[] };

pub struct Character;

impl Supports<Character> for char {}
impl Supports<Character> for u8 {}

#[twins(AsciiTwins)]
impl<T: Supports<Character>> T {
    #[cuda(none, "(ws::peel($0) < 0x80)")]
    fn is_ascii(&self) -> bool;
    #[cuda(none, "ws::ascii::is_alphabetic(ws::peel($0))")]
    fn is_ascii_alphabetic(&self) -> bool;
    #[cuda(none, "ws::ascii::is_alphanumeric(ws::peel($0))")]
    fn is_ascii_alphanumeric(&self) -> bool;
    #[cuda(none, "ws::ascii::is_control(ws::peel($0))")]
    fn is_ascii_control(&self) -> bool;
    #[cuda(none, "ws::ascii::is_digit(ws::peel($0))")]
    fn is_ascii_digit(&self) -> bool;
    #[cuda(none, "ws::ascii::is_graphic(ws::peel($0))")]
    fn is_ascii_graphic(&self) -> bool;
    #[cuda(none, "ws::ascii::is_hexdigit(ws::peel($0))")]
    fn is_ascii_hexdigit(&self) -> bool;
    #[cuda(none, "ws::ascii::is_lowercase(ws::peel($0))")]
    fn is_ascii_lowercase(&self) -> bool;
    #[cuda(none, "ws::ascii::is_punctuation(ws::peel($0))")]
    fn is_ascii_punctuation(&self) -> bool;
    #[cuda(none, "ws::ascii::is_uppercase(ws::peel($0))")]
    fn is_ascii_uppercase(&self) -> bool;
    #[cuda(none, "ws::ascii::is_whitespace(ws::peel($0))")]
    fn is_ascii_whitespace(&self) -> bool;
    #[cuda(none, "ws::ascii::to_lowercase(ws::peel($0))")]
    fn to_ascii_lowercase(&self) -> T;
    #[cuda(none, "ws::ascii::to_uppercase(ws::peel($0))")]
    fn to_ascii_uppercase(&self) -> T;
    #[cuda(
        none,
        "(ws::ascii::to_lowercase(ws::peel($0)) == ws::ascii::to_lowercase(ws::peel($1)))"
    )]
    fn eq_ignore_ascii_case(&self, other: &T) -> bool;
    #[cuda(memory, "ws::ascii::make_case<false>($0)")]
    fn make_ascii_lowercase(&mut self);
    #[cuda(memory, "ws::ascii::make_case<true>($0)")]
    fn make_ascii_uppercase(&mut self);
}

#[twins(ByteTwins)]
impl [u8] {
    #[cuda(none, "ws::ascii::is_ascii($0)")]
    fn is_ascii(&self) -> bool;
    #[cuda(none, "ws::ascii::eq_ignore_case($0, $1)")]
    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool;
    #[cuda(memory, "ws::ascii::make_case<false>($0)")]
    fn make_ascii_lowercase(&mut self);
    #[cuda(memory, "ws::ascii::make_case<true>($0)")]
    fn make_ascii_uppercase(&mut self);
    #[cuda(none, "ws::ascii::trim_end(ws::ascii::trim_start($0))", view)]
    fn trim_ascii(&self) -> &[u8];
    #[cuda(none, "ws::ascii::trim_start($0)", view)]
    fn trim_ascii_start(&self) -> &[u8];
    #[cuda(none, "ws::ascii::trim_end($0)", view)]
    fn trim_ascii_end(&self) -> &[u8];
}

#[twins(CharTwins, inherent)]
impl char {
    #[cuda(none, "ws::ascii::from_u32($0)")]
    fn from_u32(code: u32) -> Option<char>;
    #[cuda(none, "ws::ascii::from_digit($0, $1, $site)")]
    fn from_digit(digit: u32, radix: u32) -> Option<char>;
    #[cuda(none, "ws::ascii::to_digit($0, $1, $site)")]
    fn to_digit(self, radix: u32) -> Option<u32>;
    #[cuda(none, "ws::ascii::to_digit($0, $1, $site).is_some")]
    fn is_digit(self, radix: u32) -> bool;
}
