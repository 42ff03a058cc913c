//! The networks, merge sorts, rank sorts and look-backs that the device-wide sorts are built from.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::behaviours::{Behaviour, scramble};

fn keys(len: usize) -> Vec<u32> {
    (0..len).map(scramble).collect()
}

fn sorted_chunks(keys: &[u32], len: usize) -> Vec<u32> {
    let mut keys = keys.to_vec();
    keys.chunks_mut(len).for_each(<[u32]>::sort);
    keys
}

#[test]
fn a_network_sorts_each_group_of_threads() -> Result<()> {
    #[kernel(threads = 128)]
    fn sort_groups(keys: &mut [u32], threads: u32, is_flat: bool) {
        let scratch = shared::array::<u32, { 128 * 16 }>();
        let network = if is_flat {
            warp::SortingNetwork::for_flat_grid()
        } else {
            warp::SortingNetwork::new()
        };
        let mut own = mem::load::<u32, 16>(keys, 16 * thread::global_id());
        network.sort_in_block(&mut own, threads, scratch);
        mem::store(keys, 16 * thread::global_id(), own);
    }
    let (dev, input) = (Device::auto()?, keys(2 * 128 * 16));
    for threads in [1, 2, 16, 32, 64, 128] {
        for (is_flat, blocks) in [(true, (2, 1)), (false, (1, 2))] {
            let mut keys = dev.upload(&input)?;
            sort_groups(&mut keys, threads, is_flat).launch(&dev, Grid::new(blocks, 128))?;
            assert!(keys.to_vec()? == sorted_chunks(&input, 16 * threads as usize), "{threads}");
        }
    }
    Ok(())
}

/// By the zero-one principle, that shows that it sorts any keys.
#[test]
fn a_threads_network_sorts_all_inputs_of_zeros_and_ones() {
    fn check<const N: usize, const RUN: usize>() {
        for bits in 0..1u32 << N {
            let mut keys: [u32; N] = std::array::from_fn(|i| bits >> i & 1);
            keys.chunks_mut(RUN).for_each(<[u32]>::sort);
            warp::SortingNetwork::new().sort_in_thread::<u32, N, RUN>(&mut keys);
            assert!(keys.is_sorted() && keys.iter().sum::<u32>() == bits.count_ones(), "{bits:b}");
        }
    }
    for check in [check::<1, 1>, check::<7, 2>, check::<11, 1>, check::<15, 8>, check::<16, 1>] {
        check();
    }
}

#[test]
fn a_bitonic_sort_takes_any_length() -> Result<()> {
    #[kernel]
    fn sort(keys: &mut [u32]) {
        block::bitonic_sort(thread::rank(), block::size(), keys.len() as u32, |i: u32, j: u32| {
            if keys[j as usize] < keys[i as usize] {
                keys.swap(i as usize, j as usize);
            }
        });
    }
    let dev = Device::auto()?;
    for (len, threads) in [(0, 1), (1, 1), (33, 33), (70, 100), (256, 256)] {
        let mut sorted = dev.upload(&keys(len))?;
        sort(&mut sorted).launch(&dev, Grid::new(1, threads))?;
        assert_eq!(sorted.to_vec()?, sorted_chunks(&keys(len), 256));
    }
    Ok(())
}

#[test]
fn each_group_of_a_merge_sort_sorts_its_own_slice() -> Result<()> {
    #[kernel(threads = 128)]
    fn sort_rows(keys: &mut [u32], threads: u32, behaviour: Behaviour) {
        let (me, len) = (thread::rank(), keys.len() / (128 / threads) as usize);
        let row = &mut keys[(me / threads) as usize * len..][..len];
        block::MergeSort::<4> { rank: me % threads, threads, items_per_thread: 3 }
            .sort(row, &|a: u32, b: u32| behaviour.compare(a, b).is_lt());
    }
    let dev = Device::auto()?;
    for (threads, len) in [(1, 3), (8, 20), (32, 96), (64, 131), (128, 384)] {
        let input = keys(128 / threads as usize * len);
        for behaviour in [Behaviour::Honest].into_iter().chain(Behaviour::INCONSISTENT) {
            let mut keys = dev.upload(&input)?;
            sort_rows(&mut keys, threads, behaviour).launch(&dev, Grid::new(1, 128))?;
            for (got, input) in keys.to_vec()?.chunks(len).zip(input.chunks(len)) {
                behaviour.check(got, input, threads);
            }
        }
    }
    Ok(())
}

#[test]
fn a_pass_by_a_digit_is_stable_in_blocks_of_any_size() -> Result<()> {
    const N: usize = 3;
    #[kernel(threads = THREADS)]
    fn pass<const THREADS: usize>(items: &mut [u32], rows: u32, mask: u32) {
        let counters = shared::slice::<u32>(block::RadixRank::<THREADS>::COUNTERS);
        let mut ranker = block::RadixRank::<THREADS>::new(counters);
        ranker.sort_by_digit::<u32, N>(items, rows, |item| (item & mask) as u8);
    }
    fn check<const THREADS: usize>() -> Result<()> {
        let dev = Device::auto()?;
        for (rows, mask) in itertools::iproduct!(0..=N, [0xff, 0x81, 0]) {
            let mut expected = Vec::from_iter((0..THREADS * N).map(scramble));
            let mut items = dev.upload(&expected)?;
            let bytes = 4 * block::RadixRank::<THREADS>::COUNTERS;
            pass::<THREADS>(&mut items, rows as u32, mask)
                .launch(&dev, Grid::new(1, THREADS).shared_bytes(bytes))?;
            expected[..rows * THREADS].sort_by_key(|item| item & mask);
            assert!(items.to_vec()? == expected, "{rows} rows of {THREADS}, mask {mask}");
        }
        Ok(())
    }
    check::<32>().and(check::<128>()).and(check::<1024>())
}

#[test]
fn ranks_are_those_of_a_stable_sort() -> Result<()> {
    #[kernel]
    fn argsort(keys: &[u32], len: usize, in_runs: bool, positions: &mut [usize]) {
        let ranked = if in_runs {
            block::rank_in_runs::<u32, 64, 4>(keys, len, block::id())
        } else {
            block::rank_by(&keys[..len], block::id(), &|a: u32, b: u32| a < b)
        };
        if let Some(own) = ranked {
            positions[own.rank as usize] = own.position;
        }
    }
    let dev = Device::auto()?;
    for (len, threads) in [(1, 32), (32, 32), (100, 32), (256, 96), (705, 96), (705, 1024)] {
        for in_runs in [false, true] {
            let tying = Vec::from_iter(keys(len).into_iter().map(|key| key | 0xffff_ffe0));
            let mut keys = sorted_chunks(&tying, if in_runs { 64 } else { 1 });
            let mut expected = Vec::from_iter(0..len);
            expected.sort_by_key(|&position| keys[position]);
            keys.resize(len.next_multiple_of(64), u32::MAX);
            let mut positions = dev.zeros(len)?;
            argsort(&dev.upload(&keys)?, len, in_runs, &mut positions)
                .launch(&dev, Grid::new(len.div_ceil(32), threads))?;
            assert!(positions.to_vec()? == expected, "{len} keys, {threads} threads, {in_runs}");
        }
    }
    Ok(())
}

#[test]
fn a_look_back_joins_the_earlier_tiles_in_order() -> Result<()> {
    /// A tile's aggregate is its range, and only neighbouring ranges can be joined.
    #[kernel(threads = 96)]
    fn prefixes(status: block::TileStatus<'_>, out: &mut [[u32; 2]]) {
        let look_back = block::LookBack::start(status);
        let tile = look_back.tile();
        let join = |a: [u32; 2], b: [u32; 2]| {
            assert!(a[1] == b[0]);
            [a[0], b[1]]
        };
        // SAFETY: the status is made for this grid and type.
        let prefix = unsafe { look_back.exclusive_prefix([tile, tile + 1], &join) };
        if thread::rank() == tile % 96 {
            out[tile as usize] = prefix.unwrap_or([0, 0]);
        }
    }
    let (dev, tiles) = (Device::auto()?, 2100);
    let mut out = dev.upload(&vec![[9, 9]; tiles])?;
    block::LookBack::with_status::<[u32; 2]>(&dev, tiles, |status| {
        prefixes(status, &mut out).launch(&dev, Grid::new(tiles, 96))
    })?;
    assert!(out.to_vec()? == Vec::from_iter((0..tiles as u32).map(|tile| [0, tile])));
    Ok(())
}

#[test]
fn each_group_of_lanes_finds_its_own_partition_point() -> Result<()> {
    #[kernel(threads = 32)]
    fn search<const LANES: usize>(queries: &[[usize; 2]], found: &mut [usize]) {
        let [len, point] = queries[thread::global_id() / LANES];
        found[thread::global_id()] = warp::partition_point::<LANES>(len, |i| {
            assert!(i < len);
            i < point
        });
    }
    fn check<const LANES: usize>(dev: &Device) -> Result<()> {
        let lengths = [0, 1, 4, 5, 32, 33, 1089, usize::MAX];
        let points =
            |len: usize| [0, len / 3, len.saturating_sub(1), len].map(|point| [len, point]);
        let (queries, mut found) = (lengths.map(points).concat(), dev.zeros(32 * LANES)?);
        search::<LANES>(&dev.upload(&queries)?, &mut found).launch(dev, Grid::each())?;
        assert_eq!(
            found.to_vec()?,
            Vec::from_iter(queries.iter().flat_map(|query| [query[1]; LANES]))
        );
        Ok(())
    }
    let dev = Device::auto()?;
    check::<1>(&dev).and(check::<4>(&dev)).and(check::<32>(&dev))
}

#[test]
fn a_look_back_for_each_bin_sums_its_earlier_counts() -> Result<()> {
    const BINS: usize = 64;
    /// Also scans each tile's counts across the bins.
    #[kernel(threads = BINS)]
    fn prefixes(
        counts: &[[u32; BINS]],
        ticket: &mut [u32],
        status: &mut [[u64; BINS]],
        out: &mut [[[usize; 3]; BINS]],
    ) {
        let (own_ticket, bin) = (shared::array::<u32, 1>(), thread::rank() as usize);
        if bin == 0 {
            own_ticket[0] = atomic::add(&mut ticket[0], 1);
        }
        block::sync_all();
        let tile = own_ticket[0] as usize;
        let count = counts[tile][bin];
        let mut look_back = block::CountLookBack::new(&mut status[..=tile], bin, 0);
        look_back.publish_aggregate(count);
        let (earlier_bins, total) = block::prefix_sum(count);
        let earlier_tiles = look_back.exclusive_prefix(count);
        out[tile][bin] = [earlier_tiles as usize, earlier_bins as usize, total as usize];
    }
    let (dev, tiles) = (Device::auto()?, 50);
    let count = |tile: usize, bin: usize| scramble(tile * BINS + bin) as usize % 5;
    let row = |tile| std::array::from_fn(|bin| count(tile, bin) as u32);
    let counts = dev.upload(&Vec::from_iter((0..tiles).map(row)))?;
    let mut out = dev.zeros(tiles)?;
    prefixes(&counts, &mut dev.zeros(1)?, &mut dev.zeros(tiles)?, &mut out)
        .launch(&dev, Grid::new(tiles, BINS))?;
    let out = out.to_vec()?;
    for (tile, bin) in itertools::iproduct!(0..tiles, 0..BINS) {
        let in_tile = |bins: usize| (0..bins).map(|bin| count(tile, bin)).sum();
        let in_bin = (0..tile).map(|tile| count(tile, bin)).sum();
        assert_eq!(out[tile][bin], [in_bin, in_tile(bin), in_tile(BINS)]);
    }
    Ok(())
}
