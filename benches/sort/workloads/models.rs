//! Keys that are modelled on applications. Each is a function of its index alone.

use warpsmith::prelude::*;

use crate::distributions::{mix, normal, unit};

/// The vertices of the graph are numbers of this many bits.
pub const VERTEX_BITS: u32 = 22;

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u32)]
pub enum Model {
    /// Gaussian splatting: a screen tile above a depth's bits. A splat covers four tiles at one depth.
    Splats,
    /// Morton codes of points on spheres of many sizes, as in a scene's BVH.
    Morton30,
    Morton63,
    /// The expert of each token, of 256 that are unevenly loaded.
    Experts,
    /// The grid cells of particles that were in order one step ago.
    Cells,
    /// Rows of an embedding table of ten million, with Zipf's frequencies.
    EmbeddingIds,
    /// The edges of a Graph500 graph, with the source in the high half.
    Edges,
    /// TPC-H's columns: days of seven years, and `f64`s with two decimals.
    ShipDates,
    Prices,
    /// The nanoseconds of events that arrive up to a thousand places late.
    Timestamps,
    /// The first eight bytes of each suffix of a [text](write_text), and that text's bytes.
    Suffixes,
    Bytes,
    /// Quantised depths.
    Depths,
    /// Normal `bf16`s, and `f32`s that hold such numbers.
    Scores,
    Logits,
}

#[device]
impl Model {
    /// Key `i`, in the low bits of the result.
    pub fn key(self, i: usize, text: &[u8]) -> u64 {
        let random = mix(i as u64 + 1);
        match self {
            Self::Splats => splat(i),
            Self::Morton30 => morton(random, 10),
            Self::Morton63 => morton(random, 21),
            Self::Experts => {
                let root = 0.5f64.sqrt() + unit(random) * (256.5f64.sqrt() - 0.5f64.sqrt());
                shuffled((root * root - 0.5) as u64, 256)
            }
            Self::Cells => i as u64 / 16 + random % 2 * 128,
            Self::EmbeddingIds => shuffled(zipf(random, 10 << 20), 10 << 20),
            Self::Edges => edge(random),
            Self::ShipDates => 8036 + random % 2526,
            Self::Prices => {
                let cents = (1 + random % 50) * (90_000 + mix(random) % 120_000);
                (cents as f64 / 100.0).to_bits()
            }
            Self::Timestamps => 1_700_000_000_000_000_000 + i as u64 * 1000 + random % 1_000_000,
            Self::Suffixes => (0..8).fold(0, |key, j| key << 8 | text[(i + j) % text.len()] as u64),
            Self::Bytes => text[i] as u64,
            Self::Depths => (normal(random) * 6000.0 + 20_000.0).clamp(0.0, 32_767.0) as u64,
            Self::Scores => (normal(random) as f32).to_bits() as u64 >> 16,
            Self::Logits => (3.0 * normal(random) as f32).to_bits() as u64 >> 16 << 16,
        }
    }
}

#[device]
fn splat(i: usize) -> u64 {
    let random = mix(i as u64 / 4 + 1);
    let x = (normal(random) * 30.0 + 60.0).clamp(0.0, 118.0) as u64;
    let y = (normal(mix(random ^ 1)) * 16.0 + 34.0).clamp(0.0, 66.0) as u64;
    let depth = (normal(mix(random ^ 2)) * 0.7 + 1.5).exp() as f32;
    (y * 120 + x + [0, 1, 120, 121][i % 4]) << 32 | depth.to_bits() as u64
}

/// With `bits` for each axis.
#[device]
fn morton(random: u64, bits: u32) -> u64 {
    let sphere = mix(zipf(random, 200) + 1);
    let radius = unit(sphere).powi(3) * 0.2 + 0.002;
    let direction: [f64; 3] = std::array::from_fn(|axis| normal(mix(random ^ (axis as u64 + 1))));
    let length = direction.iter().map(|x| x * x).sum::<f64>().sqrt();
    let mut code = 0;
    for axis in 0..3 {
        let centre = unit(mix(sphere ^ (axis as u64 + 1))) * 0.6 + 0.2;
        let position = (centre + radius * direction[axis as usize] / length).clamp(0.0, 0.999_999);
        let cell = (position * (1 << bits) as f64) as u64;
        for bit in 0..bits {
            code |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    code
}

/// R-MAT, with Graph500's probabilities.
#[device]
fn edge(random: u64) -> u64 {
    let (mut source, mut target) = (0, 0);
    for level in 0..VERTEX_BITS {
        let r = unit(mix(random ^ (level as u64 + 1)));
        source = 2 * source + (r > 0.76) as u64;
        target = 2 * target + (r > 0.57 && r <= 0.76 || r > 0.95) as u64;
    }
    source << 32 | target
}

/// A rank below `count`, with a probability of about `1 / (rank + 1)`.
#[device]
fn zipf(random: u64, count: u64) -> u64 {
    (((2 * count + 1) as f64).powf(unit(random)) / 2.0 - 0.5) as u64
}

/// A permutation of the numbers below `count`: one of the next power of two, with cycle walking.
#[device]
fn shuffled(mut x: u64, count: u64) -> u64 {
    let size = count.next_power_of_two();
    loop {
        for _ in 0..3 {
            x = (x * 0x9e37_79b9 + 0x7f4a_7c15) % size;
            x ^= x >> (size.ilog2() / 2);
        }
        if x < count {
            return x;
        }
    }
}

/// The bytes of text that one thread writes.
pub const PAGE: usize = 512;

/// Something like source code: indented lines of words, which have Zipf's frequencies.
#[kernel]
pub fn write_text(text: &mut [u8]) {
    const LETTERS: &[u8; 32] = b"eeettaoiinnssrrlcdpumfh_gbyvwkxT";
    let start = (thread::global_id() * PAGE).min(text.len());
    let end = (start + PAGE).min(text.len());
    let (mut at, mut random) = (start, start as u64);
    while at < end {
        random = mix(random + 1);
        let (word, ends_line) = (mix(zipf(random, 50_000) + 1), mix(random).is_multiple_of(5));
        let letters = 2 + word % 9;
        let indent = if ends_line { 4 * (random % 5) } else { 0 };
        for i in 0..=letters + indent {
            let byte = if i < letters {
                LETTERS[(word >> (8 + 5 * i)) as usize % 32]
            } else if i > letters {
                b' '
            } else if ends_line {
                b'\n'
            } else {
                b"  .(,)= "[(word >> 60) as usize % 8]
            };
            if at < end {
                text[at] = byte;
                at += 1;
            }
        }
    }
}
