//! The whole sort after the probe, as the phases of one kernel.

use super::pass::Pass;
use super::probe::Guess;
use super::route::Route;
use super::survey::{Report, Survey};
use super::tickets::Tickets;
use super::{Control, Plan, SURVEYS, Turn};
use crate::num::UnsignedInt;
use crate::prelude::*;
use crate::sort::common::bucket_ids::BUCKETS;
use crate::sort::common::codec::{Codec, from_word};
use crate::sort::common::digits::{Digit, Digits};
use crate::sort::common::fill::fill;
use crate::sort::common::guard::ABANDONED;
use crate::sort::common::pairs::{DoubleBuffer, Pairs};
use crate::sort::common::stable_scatter::{
    COUNTERS, Count, RESIDENT_BLOCKS, StableScatter, StatusRow, THREADS,
};
use crate::sort::common::striped::tid;

/// Sorts the keys, unless they need more passes than the guess allows. A thread holds up to `N` of a tile.
/// The `codec` is for keys as words `W`.
#[kernel(threads = THREADS, min_blocks = RESIDENT_BLOCKS, starts_early)]
pub fn radix_sort<
    K: UnsignedInt,
    W: UnsignedInt,
    V: UnsignedInt,
    I: Count,
    const PAIRS: bool,
    const N: usize,
>(
    mut buffers: DoubleBuffer<'_, K, V>,
    codec: Codec<W>,
    plan: Plan,
    control: Control<'_, W>,
) {
    let counters = shared::slice::<u32>(COUNTERS);
    let staged_keys = shared::slice::<K>(plan.tile_len as usize);
    let staged_values = shared::slice::<V>(if PAIRS { plan.tile_len as usize } else { 0 });
    let Control { guess, progress, findings, histograms, tile_status, is_due } = control;
    let tile_status = mem::cast_mut::<StatusRow, [I; BUCKETS]>(tile_status);
    let turn = (plan.turn == Turn::Last) as usize;
    let mut tickets = Tickets::new(&mut progress[turn]);
    let claim = tickets.claim();
    let Guess { mut digits, may_be_sorted, has_other_sort, max_passes } = guess[0];
    let has_other_sort = has_other_sort && plan.turn != Turn::Last;
    let gives_up = |digits: Digits<W>| has_other_sort && digits.count() > max_passes;
    let only_checks_order = gives_up(digits);
    if only_checks_order && !may_be_sorted || plan.turn == Turn::Last && is_due[0] != ABANDONED {
        return;
    }
    tickets.hold(claim);
    let fills = |passes: u32| !PAIRS && passes == 1 && !codec.has_ties();

    // Survey the keys: again, with the right digits, if the sample has missed a bit that varies.
    let mut round = turn * SURVEYS;
    let mut count;
    #[unroll(1)]
    loop {
        let counted = if only_checks_order { Digits::none() } else { digits };
        let survey = Survey {
            codec,
            digits: counted,
            copies: !fills(counted.count())
                && Route::new(counted.count(), &buffers).starts_with_copy,
            checks_order: may_be_sorted && round.is_multiple_of(SURVEYS),
            only_checks_order,
            tile_len: plan.tile_len,
            tiles_per_chunk: plan.tiles_per_chunk,
            chunks: plan.chunks,
        };
        let histograms = &mut histograms[round * size_of::<W>()..];
        let report = Report { findings: &mut findings[round], histograms, tile_status };
        survey.run::<K, V, I, PAIRS>(&mut tickets, &mut buffers, counters, report);
        let found = findings[round];
        count = histograms[0][tid()];
        let extent = found.extent();
        if survey.checks_order && !found.has_descent() {
            digits = Digits::none();
            break;
        }
        if only_checks_order {
            return;
        }
        if digits.suffice_for(extent) {
            break;
        }
        (digits, round) = (Digits::of(extent), round + 1);
        if gives_up(digits) {
            return;
        }
    }
    if has_other_sort && thread::global_id() == 0 {
        is_due[0] = 0;
    }

    let (histograms, passes) = (&histograms[round * size_of::<W>()..], digits.count());
    if passes == 0 {
        return number(&mut buffers.primary);
    }
    let mut staging = StableScatter::<K, V, PAIRS>::new(counters, staged_keys, staged_values);
    let (bucket_starts, offsets) = (shared::array::<I, BUCKETS>(), shared::array::<I, BUCKETS>());
    let route = Route::new(passes, &buffers);
    #[unroll(1)]
    for number in 0..passes {
        if number > 0 {
            count = histograms[number as usize][tid()];
            block::sync();
            tickets.finish_phase();
        }
        let (digit, own_count) = (digits.pop(), I::cast_from(count));
        bucket_starts[tid()] = block::exclusive_scan(own_count, I::ZERO, |a, b| a + b);
        if fills(passes) {
            let (Some(keys), ends) = (&mut buffers.primary.keys, &mut *offsets) else {
                unreachable!()
            };
            ends[tid()] = bucket_starts[tid()] + own_count;
            block::sync();
            let extent = findings[round].extent();
            return fill(keys, ends, |value| {
                from_word::<K, W>(codec.decode(digit.key_with(value as u32, extent)))
            });
        }
        let transfer = route.transfer(number, &mut buffers);
        if number > 0 {
            tickets.await_phase(plan.tiles);
        }
        // The shuffle keeps the compiler from working the mask out again for each tile.
        let digit = Digit { mask: warp::shuffle(digit.mask, 0), ..digit };
        let pass = Pass { number, digit, codec, plan, bucket_starts, offsets };
        pass.run::<K, V, PAIRS, N>(&mut tickets, &mut staging, tile_status, transfer);
    }
}

/// Writes the result of keys that are in order: at most their positions.
#[device]
fn number<K: UnsignedInt, V: UnsignedInt>(pairs: &mut Pairs<K, V>) {
    let len = if pairs.numbered { pairs.unsorted_keys().len() } else { 0 };
    for i in (thread::global_id()..len).step_by(thread::global_count()) {
        pairs.write_values::<1, 1>((i, 1), 0, |_| V::cast_from(i));
    }
}
