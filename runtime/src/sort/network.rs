//! Sorting networks over items in registers. Their time does not depend on the items.

use crate::num::UnsignedInt;
use crate::prelude::*;

/// Sorts up to 16 items that are made of sorted runs of `RUN`, with Batcher's odd-even network.
#[device]
pub fn sort_held<K: UnsignedInt, const N: usize, const RUN: usize>(held: &mut [K; N]) {
    if RUN == 1 {
        merge_runs::<K, N, 1>(held);
        merge_runs::<K, N, 2>(held);
        merge_runs::<K, N, 4>(held);
    }
    merge_runs::<K, N, 8>(held);
}

/// Sorts the items of a *team*, a power of two of neighbouring lanes, with bitonic merges. The
/// team's first lane gets the least. The whole warp makes the call.
#[device]
pub fn sort_in_team<K: UnsignedInt, const N: usize>(held: &mut [K; N], team: u32) {
    sort_held::<K, N, 1>(held);
    let mut run = 1;
    while run < team {
        // Each item first meets its mirror image in the other run, so all comparisons point one way.
        exchange::<K, N, true>(held, 2 * run - 1, run);
        let mut gap = run / 2;
        while gap > 0 {
            exchange::<K, N, false>(held, gap, gap);
            gap /= 2;
        }
        #[unroll]
        for round in 1..const { N.ilog2() + 1 } {
            #[unroll]
            for i in 0..N {
                if i & (N >> round) == 0 {
                    put_in_order(held, i, i + (N >> round));
                }
            }
        }
        run *= 2;
    }
}

/// Compares each item with one of the lane `lane() ^ partner`. The lane with `later_bit` set keeps
/// the greater.
#[device]
fn exchange<K: UnsignedInt, const N: usize, const MIRRORED: bool>(
    held: &mut [K; N],
    partner: u32,
    later_bit: u32,
) {
    let later = warp::lane() & later_bit != 0;
    let keep = |own: K, other: K| if (own < other) == later { other } else { own };
    #[unroll]
    for front in 0..N / 2 {
        let back = N - 1 - front;
        let a = warp::shuffle_xor(held[front], partner);
        let b = warp::shuffle_xor(held[back], partner);
        held[front] = keep(held[front], if MIRRORED { b } else { a });
        held[back] = keep(held[back], if MIRRORED { a } else { b });
    }
}

/// Merges neighbouring runs of `RUN` items.
#[device]
fn merge_runs<K: UnsignedInt, const N: usize, const RUN: usize>(held: &mut [K; N]) {
    #[unroll]
    for round in 0..const { RUN.ilog2() + 1 } {
        let gap = RUN >> round;
        #[unroll]
        for i in 0..N {
            let j = i + gap;
            let same_pair = j < N && i / (2 * RUN) == j / (2 * RUN);
            if same_pair && (gap == RUN || i & gap != 0) {
                put_in_order(held, i, j);
            }
        }
    }
}

#[device]
fn put_in_order<K: UnsignedInt, const N: usize>(held: &mut [K; N], i: usize, j: usize) {
    (held[i], held[j]) = (held[i].min(held[j]), held[i].max(held[j]));
}
