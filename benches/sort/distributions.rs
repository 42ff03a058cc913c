//! The inputs that sorts are timed and tested on. The same code draws them on a device or the host.

use warpsmith::prelude::*;

/// Integers spread over their whole range where floats spread over `0..1`.
#[derive(Clone, Copy, Debug, DeviceType, clap::ValueEnum)]
#[repr(u32)]
pub enum Distribution {
    Uniform,
    /// Bell-shaped floats, whose bits the integer types take
    Normal,
    /// Each bit is set one time in 16
    And4,
    Distinct16,
    Equal,
    Sorted,
    Reversed,
    /// Whole numbers `k` below 2^24, each with a probability of about `1 / k`
    Zipf,
    /// Whole numbers below 2^20
    Small,
    /// The seconds of a month, or the nanoseconds of a day
    Timestamps,
    /// Nine keys in ten are the same
    MostlyOne,
    /// Zipf's frequencies for values all over the range
    ZipfHashed,
    /// The two least and the two greatest bit patterns, and for floats those with the other sign
    Extremes,
    /// Every number of leading zeros is as likely
    Magnitudes,
    /// Tight groups of 1000, far apart
    Clusters,
    /// For floats, this has NaNs, infinities and subnormals
    AnyBits,
}

/// How a key type is stored.
#[derive(Clone, Copy, DeviceType)]
pub struct Format {
    pub bits: u32,
    pub float: bool,
}

impl Format {
    pub fn of<T>() -> Self {
        Self { bits: 8 * size_of::<T>() as u32, float: std::any::type_name::<T>().starts_with('f') }
    }
}

#[device]
impl Format {
    fn top(self, word: u64) -> u64 {
        word >> (64 - self.bits)
    }

    fn real(self, x: f64) -> u64 {
        if self.bits == 64 { x.to_bits() } else { (x as f32).to_bits() as u64 >> (32 - self.bits) }
    }

    fn whole(self, x: u64) -> u64 {
        if self.float { self.real(x as f64) } else { x }
    }

    /// `word / 2^64` of the way through the type's range.
    fn fraction(self, word: u64) -> u64 {
        if self.float { self.real(unit(word)) } else { self.top(word) }
    }
}

#[device]
impl Distribution {
    /// Key `i` of `len`, in the low bits of the result.
    pub fn draw(self, format: Format, seed: u32, i: u64, len: u64) -> u64 {
        let base = (seed as u64) << 40;
        let random = mix(base | i);
        let step = u64::MAX / len;
        match self {
            Self::Uniform => format.fraction(random),
            Self::Normal => format.real(normal(random)),
            Self::And4 => format.top(random & mix(random ^ 1) & mix(random ^ 2) & mix(random ^ 3)),
            Self::Distinct16 => format.fraction(mix(base | (random >> 60))),
            Self::Equal => format.fraction(mix(base)),
            Self::Sorted => format.fraction(i * step + random % step),
            Self::Reversed => format.fraction((len - 1 - i) * step + random % step),
            Self::Zipf => format.whole(zipf(random)),
            Self::Small => format.whole(random >> 44),
            Self::Timestamps if format.bits < 64 => {
                format.whole(1_700_000_000 + random % 2_592_000)
            }
            Self::Timestamps => {
                format.whole(1_700_000_000_000_000_000 + random % 86_400_000_000_000)
            }
            Self::MostlyOne => {
                format.fraction(if mix(random).is_multiple_of(10) { random } else { mix(base) })
            }
            Self::ZipfHashed => format.fraction(mix(zipf(random))),
            Self::Extremes => {
                let sign = if format.float { format.top(random & (1 << 63)) } else { 0 };
                (random & 3).wrapping_sub(2) ^ sign
            }
            Self::Magnitudes => format.top(random) >> (mix(random) % format.bits as u64),
            Self::Clusters => format.top(mix(random % (len / 1000 + 1))) ^ (random >> 56),
            Self::AnyBits => format.top(random),
        }
    }
}

/// SplitMix64's output function.
#[device]
pub fn mix(counter: u64) -> u64 {
    let x = counter.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Strictly between 0 and 1.
#[device]
pub fn unit(word: u64) -> f64 {
    ((word >> 12) as f64 + 0.5) * f64::EPSILON
}

/// A standard normal number, by the Box-Muller transform.
#[device]
pub fn normal(word: u64) -> f64 {
    (-2.0 * unit(word).ln()).sqrt() * (std::f64::consts::TAU * unit(mix(word))).cos()
}

#[device]
fn zipf(word: u64) -> u64 {
    (unit(word) * 24.0).exp2() as u64
}
