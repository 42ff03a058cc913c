//! `Philox` as a generator of the crate `rand`.

use rand_core::{Infallible, SeedableRng, TryRng, utils};

use super::Philox;

impl TryRng for Philox {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_u32())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.next_u64())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

impl SeedableRng for Philox {
    /// The seed and then the stream, each in little-endian order.
    type Seed = [u8; 16];

    fn from_seed(bytes: [u8; 16]) -> Self {
        let [seed, stream] = utils::read_words(&bytes);
        Self::new(seed, stream)
    }

    /// The seed's stream 0.
    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed, 0)
    }
}
