//! Keys of every type: how to draw them, and the order that the manual gives them.

use std::fmt::Debug;

use half::{bf16, f16};
use warpsmith::prelude::*;

use crate::distributions::{Distribution, Format};

pub trait Key: SortKey + Debug {
    const WIDTH: u32;
    const IS_FLOAT: bool = false;

    /// A key made from what `draw` gives for a format.
    fn make(draw: &mut impl FnMut(Format) -> u64) -> Self;

    /// An unsigned integer of `WIDTH` bits that has the key's order.
    fn image(self) -> u128;

    /// Tells apart all that a sort must not confuse, such as NaNs.
    fn bits(self) -> u128 {
        self.image()
    }
}

/// The length is also the seed.
pub fn draw<T: Key>(distribution: Distribution, len: usize) -> Vec<T> {
    let key = |i| {
        let mut seed = len as u32;
        T::make(&mut |format| {
            seed += 1;
            distribution.draw(format, seed, i, len as u64)
        })
    };
    (0..len as u64).map(key).collect()
}

macro_rules! integers {
    ($($key:ty)*) => {$(
        impl Key for $key {
            const WIDTH: u32 = <$key>::BITS;

            fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
                let mut word = || draw(Format { bits: Self::BITS.min(64), ..Format::of::<Self>() }) as u128;
                (if Self::BITS > 64 { word() << 64 | word() } else { word() }) as Self
            }

            fn image(self) -> u128 {
                self.abs_diff(Self::MIN) as u128
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($key:ty: $bits:ty),*) => {$(
        impl Key for $key {
            const WIDTH: u32 = <$bits>::BITS;
            const IS_FLOAT: bool = true;

            fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
                Self::from_bits(draw(Format { bits: Self::WIDTH, float: true }) as $bits)
            }

            fn image(self) -> u128 {
                let image = match self {
                    _ if self.is_nan() => <$bits>::MAX,
                    _ if self.is_sign_negative() => !self.to_bits(),
                    _ => self.to_bits() | 1 << (Self::WIDTH - 1),
                };
                image.into()
            }

            fn bits(self) -> u128 {
                self.to_bits().into()
            }
        }
    )*};
}
floats!(f16: u16, bf16: u16, f32: u32, f64: u64);

impl Key for bool {
    const WIDTH: u32 = 1;

    fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
        u8::make(draw).count_ones() % 2 == 1
    }

    fn image(self) -> u128 {
        self.into()
    }
}

impl Key for char {
    const WIDTH: u32 = 21;

    fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
        Self::from_u32(u32::make(draw) % 0x11_0000).unwrap_or(Self::MAX)
    }

    fn image(self) -> u128 {
        u32::from(self).into()
    }
}

impl<A: Key, B: Key> Key for (A, B) {
    const WIDTH: u32 = A::WIDTH + B::WIDTH;

    fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
        (A::make(draw), B::make(draw))
    }

    fn image(self) -> u128 {
        self.0.image() << B::WIDTH | self.1.image()
    }

    fn bits(self) -> u128 {
        self.0.bits() << B::WIDTH | self.1.bits()
    }
}

/// A type of a user's, with padding, and a field that travels but is not compared.
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Bid {
    pub urgent: bool,
    pub price: f32,
    pub lot: [i8; 2],
    pub bidder: u32,
}

#[device]
impl SortKey for Bid {
    type Key = (bool, [i8; 2], f32);

    fn sort_key(self) -> Self::Key {
        (!self.urgent, self.lot, self.price)
    }
}

impl Key for Bid {
    const WIDTH: u32 = 49;

    fn make(draw: &mut impl FnMut(Format) -> u64) -> Self {
        let lot = [i8::make(draw) / 64, i8::make(draw) / 64];
        let (urgent, price) = Key::make(draw);
        Self { urgent, price, lot, bidder: u32::make(draw) }
    }

    fn image(self) -> u128 {
        ((!self.urgent, (self.lot[0], self.lot[1])), self.price).image()
    }

    fn bits(self) -> u128 {
        (((self.urgent, (self.lot[0], self.lot[1])), self.price), self.bidder).bits()
    }
}
