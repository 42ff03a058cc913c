//! Chooses the algorithm for keys that are plain numbers.
//!
//! Each is sorted as the unsigned integer of its [`Width`], through a [`Codec`] that kernels take as
//! an argument. So the library compiles one set of kernels for each width, and a user's crate none.

use std::fmt;
use std::ops::Range;

use super::{KeyOrder, narrow};
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::{Codec, Format};
use crate::sort::common::columns;
use crate::sort::common::job::{ColumnsJob, Keys, KeysJob, PairsJob, Values};
use crate::sort::common::pairs::PairsArgs;
use crate::sort::common::segments::Segments;
use crate::sort::sample::pairs::Attempt;
use crate::sort::sample::{tile_items_per_thread, tile_pairs_per_thread};
use crate::sort::{radix, rank_sort, register_sort, sample};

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
        if codec.has_ties() { K::sort_by_bits(job, codec) } else { K::sort_keys(job, codec) }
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
    /// The codec has no ties, unless the keys are one segment that [`sort_by_bits`](Self::sort_by_bits) passes on.
    fn sort_keys(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()>;

    /// Keys that tie keep their order.
    fn sort_by_bits(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()>;

    fn sort_pairs(job: PairsJob<Self>, codec: Codec<Self>) -> Result<()>;
}

macro_rules! widths {
    ($($key:ty: $sort_keys:expr, $sort_by_bits:expr, $sort_pairs:expr;)*) => {$(
        impl Width for $key {
            #[inline(never)]
            fn sort_keys(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()> {
                $sort_keys(job, codec)
            }

            #[inline(never)]
            fn sort_by_bits(job: KeysJob<Self>, codec: Codec<Self>) -> Result<()> {
                $sort_by_bits(job, codec)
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

/// The sort of such keys without values, which first attempts the `$unstable` one.
macro_rules! sort_words_by_bits {
    ($key:ty, $doubled:ty, $unstable:expr) => {
        |job, codec| {
            let attempt: Attempt<$key> = |job, codec, verdict| $unstable(job, codec, Some(verdict));
            sort_words_by_bits(job, codec, attempt, sort_word_pairs!($key, $doubled, u32))
        }
    };
}

widths! {
    u8: narrow::sort_keys, narrow::sort_by_bits, narrow::sort_pairs;
    u16: narrow::sort_keys, narrow::sort_by_bits, narrow::sort_pairs;
    u32: |job, codec| sort_32_bit_keys(job, codec, None),
        sort_words_by_bits!(u32, u64, sort_32_bit_keys), sort_word_pairs!(u32, u64);
    u64: |job, codec| sort_64_bit_keys(job, codec, None),
        sort_words_by_bits!(u64, u128, sort_64_bit_keys), sort_word_pairs!(u64, u128);
}

/// The keys that a thread holds of the radix sort's tile. More of 32 bits would be no quicker, and slower to compile.
const RADIX_KEYS: usize = radix::items_per_thread(8);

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

/// With a `verdict`, these are [attempts](Attempt).
fn sort_32_bit_keys(
    job: KeysJob<u32>,
    codec: Codec<u32>,
    verdict: Option<&mut Slice<u32>>,
) -> Result<()> {
    let may_be_unstable = verdict.is_some() || !codec.has_ties();
    if may_be_unstable && register_sort::suits(job.segments, job.keys.device().limits()) {
        return register_sort::sort(job.keys, codec, verdict, job.segments.longest());
    }
    sort_word_keys::<u32, { tile_items_per_thread::<u32>() }>(job, codec, verdict)
}

fn sort_64_bit_keys(
    job: KeysJob<u64>,
    codec: Codec<u64>,
    verdict: Option<&mut Slice<u32>>,
) -> Result<()> {
    sort_word_keys::<u64, { tile_items_per_thread::<u64>() }>(job, codec, verdict)
}

/// A thread holds `N` keys of the sample sort's tile.
fn sort_word_keys<K: UnsignedInt, const N: usize>(
    job: KeysJob<K>,
    codec: Codec<K>,
    verdict: Option<&mut Slice<u32>>,
) -> Result<()> {
    if rank_sort::suits(job.segments) {
        rank_sort::sort_keys(job.keys, codec)
    } else if suits_radix_sort(job.segments, codec, false)
        || codec.has_ties() && !codec.is_integer()
    {
        radix::sort::<K, K, u32, false, RADIX_KEYS>(PairsArgs::of_keys(job.keys), codec)
    } else {
        sample::keys::sort::<K, N, RADIX_KEYS>(job, codec, verdict)
    }
}

/// For fewer keys, an attempt's launches take longer than it can save.
const MIN_ATTEMPT_LEN: usize = 1 << 20;

fn sort_words_by_bits<K: Width>(
    job: KeysJob<K>,
    codec: Codec<K>,
    attempt: Attempt<K>,
    stable: PairSort<K, u32>,
) -> Result<()> {
    let is_single = matches!(job.segments, Segments::Equal { count: 1, .. });
    if is_single && job.keys.len() > sample::MAX_LEAF_LEN || rank_sort::suits(job.segments) {
        return K::sort_keys(job, codec);
    }
    let KeysJob { keys, segments, ranks } = job;
    let attempt = (codec.is_integer() && keys.len() >= MIN_ATTEMPT_LEN).then_some(attempt);
    let mut unwanted = keys.device().uninit(keys.len())?;
    stable(PairsArgs::new(Keys::Sort(keys), &mut unwanted, true), codec, segments, ranks, attempt)
}

type PairSort<K, V> =
    fn(PairsArgs<K, V>, Codec<K>, Segments, Range<usize>, Option<Attempt<K>>) -> Result<()>;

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
        Moved::Narrow(pairs) => narrow(pairs, codec, segments, ranks, None),
        Moved::Wide(pairs) => wide(pairs, codec, segments, ranks, None),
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
    attempt: Option<Attempt<K>>,
) -> Result<()> {
    if suits_radix_sort(segments, codec, true) {
        return radix::sort::<K, K, V, true, M>(pairs, codec);
    }
    sample::pairs::sort::<K, W, V, N, M>(pairs, codec, segments, ranks, attempt)
}

/// Pairs by the width in which their values are moved.
pub enum Moved<'a, K: UnsignedInt> {
    Narrow(PairsArgs<'a, K, u32>),
    Wide(PairsArgs<'a, K, u64>),
}

impl<'a, K: UnsignedInt> Moved<'a, K> {
    pub fn new(keys: Keys<'a, K>, values: Values<'a>, numbered: bool, segments: Segments) -> Self {
        match values {
            Values::Narrow(values) => Self::Narrow(PairsArgs::new(keys, values, numbered)),
            Values::Wide(positions) if numbered && segments.have_narrow_positions() => {
                Self::Narrow(PairsArgs::widening(keys, positions))
            }
            Values::Wide(values) => Self::Wide(PairsArgs::new(keys, values, numbered)),
        }
    }
}
