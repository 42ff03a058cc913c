//! Random numbers that have the same bits in a kernel and on the host.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn roll(seed: u64, dice: &mut [u8]) {
//!     let i = thread::global_id();
//!     if i < dice.len() {
//!         dice[i] = Philox::new(seed, i as u64).range(1..=6);
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let mut dice = dev.zeros(100)?;
//! roll(7, &mut dice).launch(&dev, Grid::each())?;
//! assert_eq!(dice.to_vec()?[42], Philox::new(7, 42).range(1..=6));
//! # warpsmith::Result::<()>::Ok(())
//! ```

mod normal;
#[cfg(feature = "rand")]
mod rand;
mod uniform;

pub use uniform::Bounds;
use warpsmith_macros::{DeviceType, device};

/// The counter-based generator Philox4x32-10. It is not for secrets.
///
/// Each seed has 2^64 independent streams of 2^64 words. Starting one costs nothing, so give each
/// thread, pixel or particle its own. A copy repeats what the original gives.
///
/// It is from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceType)]
pub struct Philox {
    seed: u64,
    stream: u64,
    /// How many words have been drawn or skipped.
    position: u64,
    /// What is left of the last block. It shifts, as an index would put it in local memory.
    words: [u32; 4],
}

#[device]
impl Philox {
    /// The start of one of a seed's streams.
    #[inline]
    #[must_use]
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, position: 0, words: [0; 4] }
    }

    /// The four words that a key gives for a counter.
    ///
    /// A stream's `n`th four are those of the counter `[n, stream]` and the key `seed`, low words first.
    #[inline]
    #[must_use]
    pub fn block(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
        let ([mut a, mut b, mut c, mut d], [mut first, mut second]) = (counter, key);
        #[unroll]
        for _ in 0..10 {
            let (low_a, high_a) = a.carrying_mul(0xd251_1f53, 0);
            let (low_c, high_c) = c.carrying_mul(0xcd9e_8d57, 0);
            (a, b, c, d) = (high_c ^ b ^ first, low_c, high_a ^ d ^ second, low_a);
            (first, second) = (first.wrapping_add(0x9e37_79b9), second.wrapping_add(0xbb67_ae85));
        }
        [a, b, c, d]
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        if self.position.is_multiple_of(4) {
            let ([a, b], [c, d]) = (halves(self.position / 4), halves(self.stream));
            self.words = Self::block([a, b, c, d], halves(self.seed));
        }
        let [word, b, c, d] = self.words;
        (self.words, self.position) = ([b, c, d, 0], self.position.wrapping_add(1));
        word
    }

    /// The next two words, the first as the low half.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.next_u32() as u64 | (self.next_u32() as u64) << 32
    }

    /// Leaves out so many words, in constant time.
    #[inline]
    pub fn skip(&mut self, words: u64) {
        let position = self.position.wrapping_add(words);
        (self.words, self.position) = ([0; 4], position & !3);
        for _ in 0..position % 4 {
            self.next_u32();
        }
    }
}

#[device]
#[inline]
fn halves(x: u64) -> [u32; 2] {
    [x as u32, (x >> 32) as u32]
}
