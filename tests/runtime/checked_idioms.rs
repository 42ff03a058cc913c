//! Correct ways to share memory, of which the checking mode must report none.

use warpsmith::Result;
use warpsmith::prelude::*;

#[test]
fn a_spin_lock_protects_a_total() -> Result<()> {
    #[kernel]
    fn count(lock: &mut [u32], totals: &mut [u32]) {
        let own = shared::array::<u32, 2>();
        if thread::rank() == 0 {
            *own = [0, 0];
        }
        block::sync();
        while atomic::swap(&mut own[0], 1) != 0 {}
        atomic::fence_block();
        own[1] += 1;
        atomic::fence_block();
        atomic::store(&mut own[0], 0);
        block::sync();

        while atomic::compare_exchange_acquire(&mut lock[0], 0, 1) != 0 {}
        totals[0] += own[1];
        atomic::store_release(&mut lock[0], 0);
    }
    let dev = Device::cpu_checked()?;
    let mut totals = dev.zeros(1)?;
    count(&mut dev.zeros(1)?, &mut totals).launch(&dev, Grid::new(200, 100))?;
    assert_eq!(totals.to_vec()?, [200 * 100 * 100]);
    Ok(())
}

#[test]
fn the_last_block_to_finish_reads_what_all_threads_wrote() -> Result<()> {
    #[kernel]
    fn total(everyone_fences: bool, finished: &mut [usize], parts: &mut [u32], out: &mut [u32]) {
        parts[thread::global_id()] = 1;
        if everyone_fences {
            atomic::fence();
        }
        block::sync();
        let ticket = match (thread::rank(), everyone_fences) {
            (0, true) => atomic::add(&mut finished[0], 1),
            (0, false) => atomic::add_acq_rel(&mut finished[0], 1),
            _ => 0,
        };
        if block::sync_or(ticket == grid::size() - 1) {
            if everyone_fences {
                atomic::fence();
            }
            for block in 0..grid::size() {
                let part = &mut parts[block * 96 + (95 - thread::rank() as usize)];
                atomic::add(&mut out[0], mem::replace(part, 0));
            }
        }
    }
    let dev = Device::cpu_checked()?;
    for everyone_fences in [false, true] {
        let mut out = dev.zeros(1)?;
        total(everyone_fences, &mut dev.zeros(1)?, &mut dev.zeros(300 * 96)?, &mut out)
            .launch(&dev, Grid::new(300, 96))?;
        assert_eq!(out.to_vec()?, [300 * 96]);
    }
    Ok(())
}

#[test]
fn a_scan_looks_back_at_earlier_blocks() -> Result<()> {
    #[kernel(threads = 64)]
    fn scan(states: &mut [u32], sums: &mut [[u32; 2]], x: &mut [u32], steps_back: &mut [u32]) {
        let (before, me) = (shared::array::<u32, 1>(), block::id());
        let sum = block::reduce(x[thread::global_id()], |a, b| a + b);
        if thread::rank() == 0 {
            sums[me][0] = sum;
            atomic::store_release(&mut states[me], 1);
        }
        let within = block::exclusive_scan(x[thread::global_id()], 0, |a, b| a + b);
        if thread::rank() == 63 {
            before[0] = 0;
            for other in (0..me).rev() {
                let mut state = 0;
                while state == 0 {
                    state = atomic::load_acquire(&states[other]) as usize;
                }
                before[0] += sums[other][state - 1];
                atomic::max(&mut steps_back[0], (me - other) as u32);
                if state == 2 {
                    break;
                }
            }
            sums[me][1] = before[0] + sum;
            atomic::store_release(&mut states[me], 2);
        }
        block::sync();
        x[thread::global_id()] = before[0] + within;
    }
    const BLOCKS: usize = 500;
    let dev = Device::cpu_checked()?;
    let (mut x, mut steps_back) = (dev.upload(&vec![1; BLOCKS * 64])?, dev.zeros(1)?);
    scan(&mut dev.zeros(BLOCKS)?, &mut dev.zeros(BLOCKS)?, &mut x, &mut steps_back)
        .launch(&dev, BLOCKS * 64)?;
    assert_eq!(x.to_vec()?, Vec::from_iter(0..BLOCKS as u32 * 64));
    assert!(steps_back.to_vec()?[0] > 1, "no block overtook another");
    Ok(())
}

#[test]
fn order_passes_along_a_chain_of_barriers_and_releases() -> Result<()> {
    /// Lane 9 of each block acquires, and lane 7 of the other warp releases.
    #[kernel(threads = 64)]
    fn relay(done: &mut [u32], x: &mut [u32]) {
        let (me, rank) = (block::id(), thread::rank() as usize);
        while rank == 9 && me > 0 && atomic::load_acquire(&done[me - 1]) == 0 {}
        warp::sync();
        if warp::id() == 0 {
            x[(rank + me) % 32] += 1;
        }
        block::sync();
        if warp::id() == 1 {
            x[(rank + 3 * me) % 64] += 1;
        }
        warp::sync();
        if rank == 39 {
            atomic::add_release(&mut done[me], 1);
        }
    }
    let dev = Device::cpu_checked()?;
    let mut x = dev.zeros(64)?;
    relay(&mut dev.zeros(300)?, &mut x).launch(&dev, 300 * 64)?;
    assert_eq!(x.to_vec()?.iter().sum::<u32>(), 300 * 64);
    Ok(())
}

#[test]
fn padding_need_not_be_written() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    #[repr(C, align(32))]
    struct Padded {
        small: u8,
        large: u64,
        last: u16,
    }
    #[device]
    #[inline(never)]
    fn make(n: usize) -> Padded {
        Padded { small: n as u8, large: n as u64, last: n as u16 }
    }
    #[kernel]
    fn swap(out: &mut [Padded], pairs: &mut [(u32, u64)]) {
        let (all, me) = (shared::array::<Padded, 4>(), thread::global_id());
        let tuples = shared::array::<(u32, u64), 2>();
        (all[me].small, all[me].large, all[me].last) = (me as u8, me as u64, me as u16);
        all[2 + me] = make(2 + me);
        (tuples[me].0, tuples[me].1) = (me as u32, 5);
        warp::sync();
        let mut copy = all[1 - me];
        copy.large ^= all[me].large ^ me as u64;
        let mut tuple = tuples[1 - me];
        tuple.1 += 1;
        (out[me], out[2 + me], pairs[me]) = (copy, all[3 - me], tuple);
        mem::store(out, 4 + 2 * me, mem::load::<Padded, 2>(all, 2 * me));
    }
    let dev = Device::cpu_checked()?;
    let (mut out, mut pairs) = (dev.zeros(8)?, dev.zeros(2)?);
    swap(&mut out, &mut pairs).launch(&dev, Grid::new(1, 2))?;
    assert_eq!(out.to_vec()?, [1, 0, 3, 2, 0, 1, 2, 3].map(make));
    assert_eq!(pairs.to_vec()?, [(1, 6), (0, 6)]);
    Ok(())
}

#[test]
fn a_read_that_the_source_does_not_make_is_not_seen() -> Result<()> {
    /// An optimiser would like to read `cell` before the loop, in every thread.
    #[kernel]
    fn guarded(owner: u32, rounds: u32, out: &mut [u32]) {
        let (cell, mut sum) = (shared::array::<u32, 2>(), 0u32);
        if thread::rank() == owner {
            *cell = [1, 0];
        }
        for round in 0..rounds {
            if thread::rank() + round == owner + round * round {
                sum = sum.wrapping_add(cell[0]);
                cell[1] = sum;
            }
        }
        out[thread::global_id()] = sum;
    }
    let dev = Device::cpu_checked()?;
    let mut out = dev.zeros(3)?;
    guarded(1, 2, &mut out).launch(&dev, Grid::new(1, 3))?;
    assert_eq!(out.to_vec()?, [0, 2, 0]);
    Ok(())
}
