//! Chooses the algorithm for numbers of 8 or 16 bits. Several segments of them are sorted as 32-bit keys.

use super::numbers::{Moved, Width};
use crate::Result;
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::codec::Codec;
use crate::sort::common::job::{Keys, KeysJob, PairsJob};
use crate::sort::common::moves::{MOVING_BLOCK, move_elements, moving_grid};
use crate::sort::common::pairs::PairsArgs;
use crate::sort::common::segments::Segments;
use crate::sort::{block_radix_sort, counting, radix};

pub fn sort_keys<K: UnsignedInt>(job: KeysJob<K>, codec: Codec<K>) -> Result<()> {
    let KeysJob { keys, segments, ranks } = job;
    let Segments::Equal { len, count: 1 } = segments else {
        return sort_widened(Keys::Sort(keys), codec, |keys| {
            u32::sort_keys(KeysJob { keys, segments, ranks }, codec.widened())
        });
    };
    if len <= block_radix_sort::MAX_LEN {
        block_radix_sort::sort(keys, codec)
    } else if len < counting::MIN_BYTES / size_of::<K>() || codec.has_ties() {
        radix::sort::<K, u32, u32, false, { radix::items_per_thread(4) }>(
            PairsArgs::of_keys(keys),
            codec,
        )
    } else {
        counting::sort(keys, codec)
    }
}

pub fn sort_by_bits<K: Width>(job: KeysJob<K>, codec: Codec<K>) -> Result<()> {
    if let Segments::Equal { count: 1, .. } = job.segments {
        return K::sort_keys(job, codec);
    }
    let KeysJob { keys, segments, ranks } = job;
    sort_widened(Keys::Sort(keys), codec, |keys| {
        u32::sort_by_bits(KeysJob { keys, segments, ranks }, codec.widened())
    })
}

pub fn sort_pairs<K: UnsignedInt>(job: PairsJob<K>, codec: Codec<K>) -> Result<()> {
    let PairsJob { keys, values, numbered, segments, ranks } = job;
    if let Segments::Equal { len: 2.., count: 1 } = segments {
        return match Moved::new(keys, values, numbered, segments) {
            Moved::Narrow(pairs) => {
                radix::sort::<K, u32, u32, true, { radix::items_per_thread(8) }>(pairs, codec)
            }
            Moved::Wide(pairs) => {
                radix::sort::<K, u32, u64, true, { radix::items_per_thread(12) }>(pairs, codec)
            }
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
