//! Chooses the algorithm for keys that are plain numbers.
//!
//! Each is sorted as the unsigned integer of its [`Width`], through a [`Codec`] that kernels take as
//! an argument. So the library compiles one set of kernels for each width, and a user's crate none.

use std::fmt;
use std::ops::Range;

use super::KeyOrder;
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::{Codec, Format};
use crate::sort::common::columns;
use crate::sort::common::job::{ColumnsJob, Keys, KeysJob, PairsJob, Values};
use crate::sort::common::moves::{MOVING_BLOCK, move_elements, moving_grid};
use crate::sort::common::pairs::PairsArgs;
use crate::sort::common::segments::Segments;
use crate::sort::sample::{tile_items_per_thread, tile_pairs_per_thread};
use crate::sort::{block_radix_sort, counting, radix, rank_sort, register_sort, sample};

/// `T` is a number of up to 64 bits, in this format.
pub fn sort_keys<T>(job: KeysJob<T>, format: Format, order: KeyOrder) -> Result<()> {
    fn sort_as<T, K: Width>(job: KeysJob<T>, format: Format, descending: bool) -> Result<()> {
        job.cast(|job| K::sort_keys(job, Codec::total(format, descending)))
    }
    if let Some(bits) =
        order.bits.filter(|bits| bits.end - bits.start < u8::BITS * size_of::<T>() as u32)
    {
        return job.cast(|bytes| (bits.sort_keys)(bytes, size_of::<T>(), format, order));
    }
    let sort = const {
        match size_of::<T>() {
            1 => sort_as::<T, u8>,
            2 => sort_as::<T, u16>,
            4 => sort_as::<T, u32>,
            _ => sort_as::<T, u64>,
        }
    };
    sort(job, format, order.descending)
}

/// `T` is a number of up to 64 bits, in this format.
pub fn sort_pairs<T>(job: PairsJob<T>, format: Format, order: KeyOrder) -> Result<()> {
    fn sort_as<T, K: Width>(job: PairsJob<T>, format: Format, order: KeyOrder) -> Result<()> {
        job.cast(|job| K::sort_pairs(job, stable_codec(format, order)))
    }
    let sort = const {
        match size_of::<T>() {
            1 => sort_as::<T, u8>,
            2 => sort_as::<T, u16>,
            4 => sort_as::<T, u32>,
            _ => sort_as::<T, u64>,
        }
    };
    sort(job, format, order)
}

/// `T` is a number of up to 64 bits, in this format.
pub fn sort_columns<T>(job: ColumnsJob<T>, format: Format, order: KeyOrder) -> Result<()> {
    let ColumnsJob { keys, columns, segments, ranks } = job;
    columns::carry_or_gather(&keys.device().clone(), columns, segments, &mut |values, numbered| {
        let (keys, ranks) = (Keys::Sort(keys), ranks.clone());
        sort_pairs(PairsJob { keys, values, numbered, segments, ranks }, format, order)
    })
}

fn stable_codec<K: UnsignedInt>(format: Format, order: KeyOrder) -> Codec<K> {
    Codec::tying(format, order.descending, order.bits_of(K::BITS))
}

/// The range of a key's bits that an order compares.
#[derive(Clone, Copy)]
pub struct Bits {
    pub start: u32,
    pub end: u32,
    /// Different keys can tie in these bits, so even keys alone may need the stable sort of pairs. With
    /// that behind a pointer here, only the programs that name some bits link it.
    sort_keys: fn(KeysJob<u8>, usize, Format, KeyOrder) -> Result<()>,
}

impl Bits {
    pub const fn new(Range { start, end }: Range<u32>) -> Self {
        Self { start, end, sort_keys: sort_keys_by_bits }
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.start..self.end).fmt(f)
    }
}

/// The job has the bytes of keys of this `size`.
fn sort_keys_by_bits(job: KeysJob<u8>, size: usize, format: Format, order: KeyOrder) -> Result<()> {
    fn sort<K: Width>(job: KeysJob<K>, codec: Codec<K>) -> Result<()> {
        let is_long =
            matches!(job.segments, Segments::Equal { len, count: 1 } if len > sample::MAX_LEAF_LEN);
        if !codec.has_ties() || is_long {
            return K::sort_keys(job, codec);
        }
        let KeysJob { keys, segments, ranks } = job;
        let mut unwanted = keys.device().uninit(keys.len())?;
        let (keys, values) = (Keys::Sort(keys), Values::Narrow(&mut unwanted));
        K::sort_pairs(PairsJob { keys, values, numbered: true, segments, ranks }, codec)
    }
    match size {
        1 => sort(job, stable_codec(format, order)),
        2 => job.cast::<u16>(|job| sort(job, stable_codec(format, order))),
        4 => job.cast::<u32>(|job| sort(job, stable_codec(format, order))),
        _ => job.cast::<u64>(|job| sort(job, stable_codec(format, order))),
    }
}

/// The sorts of all numbers of one width. No implementation is generic or inlined, which is what
/// keeps their kernels out of the user's build.
pub trait Width: UnsignedInt {
    /// The codec has no ties, unless the keys are one segment that is longer than a leaf.
    fn sort_keys(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()>;

    fn sort_pairs(job: PairsJob<Self>, codec: Codec<Self>) -> Result<()>;
}

macro_rules! widths {
    ($($key:ty: $sort_keys:expr, $sort_pairs:expr;)*) => {$(
        impl Width for $key {
            #[inline(never)]
            fn sort_keys(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()> {
                $sort_keys(job, codec)
            }

            #[inline(never)]
            fn sort_pairs(job: PairsJob<Self>, codec: Codec<Self>) -> Result<()> {
                $sort_pairs(job, codec)
            }
        }
    )*};
}

/// The stable sort of 32- or 64-bit keys, with tiles to suit the bytes of a key and a value.
macro_rules! sort_word_pairs {
    ($key:ty, $doubled:ty) => {
        |job, codec| {
            sort_word_pairs(
                job,
                codec,
                sort_word_pairs!($key, $doubled, u32),
                sort_word_pairs!($key, $doubled, u64),
            )
        }
    };
    ($key:ty, $doubled:ty, $value:ty) => {{
        const BYTES: usize = size_of::<$key>() + size_of::<$value>();
        sort_long_pairs::<
            $key,
            $doubled,
            $value,
            { tile_pairs_per_thread(BYTES) },
            { radix::items_per_thread(BYTES) },
        >
    }};
}

widths! {
    u8: sort_small_keys, sort_small_pairs;
    u16: sort_small_keys, sort_small_pairs;
    u32: sort_32_bit_keys, sort_word_pairs!(u32, u64);
    u64: sort_word_keys::<u64, { tile_items_per_thread::<u64>() }, TWO_WORDS>, sort_word_pairs!(u64, u128);
}

/// The items that a thread holds of the radix sort's tile, by the 32-bit words of a key and its value.
const ONE_WORD: usize = radix::items_per_thread(4);
const TWO_WORDS: usize = radix::items_per_thread(8);
const THREE_WORDS: usize = radix::items_per_thread(12);

/// The most keys of four digits that the radix sort takes. The sample sort is quicker for more, unless
/// they clump.
const MAX_RADIX_LEN: usize = 1 << 22;

/// Whether one segment is quickest with the radix sort, whatever its keys are.
fn suits_radix_sort<K: UnsignedInt>(segments: Segments, codec: Codec<K>, has_values: bool) -> bool {
    let Segments::Equal { len, count: 1 } = segments else { return false };
    let longest = match codec.most_digits() {
        0..=2 => usize::MAX,
        3 if has_values => usize::MAX,
        3 | 4 => MAX_RADIX_LEN,
        _ => 0,
    };
    len > sample::MAX_LEAF_LEN && len <= longest
}

fn sort_32_bit_keys(job: KeysJob<u32>, codec: Codec<u32>) -> Result<()> {
    if !codec.has_ties() && register_sort::suits(job.segments, job.keys.device().limits()) {
        return register_sort::sort(job.keys, codec, job.segments.longest());
    }
    // The radix sort would be no quicker with more keys for each thread, and slower to compile.
    sort_word_keys::<u32, { tile_items_per_thread::<u32>() }, TWO_WORDS>(job, codec)
}

/// A thread holds `N` keys of the sample sort's tile, and `M` of the radix sort's.
fn sort_word_keys<K: UnsignedInt, const N: usize, const M: usize>(
    job: KeysJob<K>,
    codec: Codec<K>,
) -> Result<()> {
    let KeysJob { keys, segments, ranks } = job;
    if rank_sort::suits(segments) {
        rank_sort::sort_keys(keys, codec)
    } else if suits_radix_sort(segments, codec, false) || codec.has_ties() && !codec.is_integer() {
        radix::sort::<K, K, u32, false, M>(PairsArgs::of_keys(keys), codec)
    } else {
        sample::keys::sort::<K, N, M>(keys, codec, segments, ranks)
    }
}

type PairSort<K, V> = fn(PairsArgs<K, V>, Codec<K>, Segments, Range<usize>) -> Result<()>;

fn sort_word_pairs<K: UnsignedInt>(
    PairsJob { keys, values, numbered, segments, ranks }: PairsJob<K>,
    codec: Codec<K>,
    narrow: PairSort<K, u32>,
    wide: PairSort<K, u64>,
) -> Result<()> {
    if rank_sort::suits(segments) {
        return match values {
            Values::Narrow(values) => rank_sort::sort_pairs(keys, values, numbered, codec),
            Values::Wide(values) => rank_sort::sort_pairs(keys, values, numbered, codec),
        };
    }
    match Moved::new(keys, values, numbered, segments) {
        Moved::Narrow(pairs) => narrow(pairs, codec, segments, ranks),
        Moved::Wide(pairs) => wide(pairs, codec, segments, ranks),
    }
}

/// `W` is twice as wide as `K`. A thread holds `N` pairs of the sample sort's tile, and `M` of the radix
/// sort's.
fn sort_long_pairs<
    K: UnsignedInt,
    W: UnsignedInt,
    V: UnsignedInt,
    const N: usize,
    const M: usize,
>(
    pairs: PairsArgs<K, V>,
    codec: Codec<K>,
    segments: Segments,
    ranks: Range<usize>,
) -> Result<()> {
    if suits_radix_sort(segments, codec, true) {
        return radix::sort::<K, K, V, true, M>(pairs, codec);
    }
    sample::pairs::sort::<K, W, V, N, M>(pairs, codec, segments, ranks)
}

/// Pairs by the width in which their values are moved.
enum Moved<'a, K: UnsignedInt> {
    Narrow(PairsArgs<'a, K, u32>),
    Wide(PairsArgs<'a, K, u64>),
}

impl<'a, K: UnsignedInt> Moved<'a, K> {
    fn new(keys: Keys<'a, K>, values: Values<'a>, numbered: bool, segments: Segments) -> Self {
        match values {
            Values::Narrow(values) => Self::Narrow(PairsArgs::new(keys, values, numbered)),
            Values::Wide(positions) if numbered && segments.have_narrow_positions() => {
                Self::Narrow(PairsArgs::widening(keys, positions))
            }
            Values::Wide(values) => Self::Wide(PairsArgs::new(keys, values, numbered)),
        }
    }
}

/// Several segments of 8- or 16-bit keys are sorted as 32-bit keys.
fn sort_small_keys<K: UnsignedInt>(job: KeysJob<K>, codec: Codec<K>) -> Result<()> {
    let KeysJob { keys, segments, ranks } = job;
    let Segments::Equal { len, count: 1 } = segments else {
        return sort_widened(Keys::Sort(keys), codec, |keys| {
            u32::sort_keys(KeysJob { keys, segments, ranks }, codec.widened())
        });
    };
    if len <= block_radix_sort::MAX_LEN {
        block_radix_sort::sort(keys, codec)
    } else if len < counting::MIN_BYTES / size_of::<K>() || codec.has_ties() {
        radix::sort::<K, u32, u32, false, ONE_WORD>(PairsArgs::of_keys(keys), codec)
    } else {
        counting::sort(keys, codec)
    }
}

fn sort_small_pairs<K: UnsignedInt>(job: PairsJob<K>, codec: Codec<K>) -> Result<()> {
    let PairsJob { keys, values, numbered, segments, ranks } = job;
    if let Segments::Equal { len: 2.., count: 1 } = segments {
        return match Moved::new(keys, values, numbered, segments) {
            Moved::Narrow(pairs) => radix::sort::<K, u32, u32, true, TWO_WORDS>(pairs, codec),
            Moved::Wide(pairs) => radix::sort::<K, u32, u64, true, THREE_WORDS>(pairs, codec),
        };
    }
    sort_widened(keys, codec, |keys| {
        let job = PairsJob { keys: Keys::Sort(keys), values, numbered, segments, ranks };
        u32::sort_pairs(job, codec.widened())
    })
}

/// Has `sort` sort a copy of the keys that is encoded and widened to 32 bits.
fn sort_widened<K: UnsignedInt>(
    keys: Keys<K>,
    codec: Codec<K>,
    sort: impl FnOnce(&mut Slice<u32>) -> Result<()>,
) -> Result<()> {
    let (dev, len) = (&keys.device(), keys.get().len());
    let mut wide = dev.uninit(len)?;
    widen_keys(keys.get(), codec, &mut wide).launch(dev, moving_grid(len))?;
    let Keys::Sort(keys) = keys else { return sort(&mut wide) };
    // Once the values have moved, it is too late to find that this kernel cannot be compiled.
    narrow_keys(&wide, codec, keys).prepare(dev)?;
    sort(&mut wide)?;
    narrow_keys(&wide, codec, keys).launch(dev, moving_grid(len))
}

#[kernel(threads = MOVING_BLOCK)]
fn widen_keys<K: UnsignedInt>(keys: &[K], codec: Codec<K>, wide: &mut [u32]) {
    move_elements(wide, |i| (i, codec.encode(keys[i]).cast()));
}

#[kernel(threads = MOVING_BLOCK)]
fn narrow_keys<K: UnsignedInt>(wide: &[u32], codec: Codec<K>, keys: &mut [K]) {
    move_elements(keys, |i| (i, codec.decode(K::cast_from(wide[i]))));
}
