//! Sibling devices, events and pinned memory.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{assert_error, device, in_process, increment, poke};

const ROUNDS: u32 = 20;

/// Large enough on a GPU that unordered streams would overtake each other.
fn long_buffer(dev: &Device) -> Result<Buffer<u32>> {
    dev.zeros(if dev.is_gpu() { 1 << 25 } else { 100 })
}

fn count_up(x: &mut Slice<u32>) -> Result<()> {
    let dev = x.device().clone();
    (0..ROUNDS).try_for_each(|_| increment(x).launch(&dev, Grid::each()))
}

fn all_are(values: &[u32], rounds: u32) -> bool {
    !values.is_empty() && values.iter().all(|&value| value == rounds * ROUNDS)
}

/// Two siblings that need not stop to load a kernel.
fn siblings() -> Result<[Device; 2]> {
    let first = device();
    let pair = [first.new_stream()?, first];
    pair.iter().try_for_each(|dev| count_up(&mut dev.zeros(1)?))?;
    Ok(pair)
}

#[test]
fn a_moved_buffer_keeps_its_order_of_work() -> Result<()> {
    let [a, b] = siblings()?;
    let mut x = long_buffer(&a)?;
    assert_error(increment(&mut x).launch(&b, 1), &["another device"]);
    for dev in [&b, &a, &a, &b] {
        count_up(&mut x)?;
        x.move_to(dev)?;
        assert_eq!(x.device(), dev);
    }
    drop(a);
    assert!(all_are(&x.to_vec()?, 4));
    Ok(())
}

#[test]
fn a_loan_is_ordered_at_both_ends() -> Result<()> {
    let [a, b] = siblings()?;
    let (mut x, mut copy) = (long_buffer(&a)?, long_buffer(&b)?);
    count_up(&mut x)?;
    x.lend_mut(&b, count_up)?;
    count_up(&mut x)?;
    x.lend(&b, |x| count_up(&mut copy).and_then(|()| copy.copy_from(x)))?;
    x.fill(0)?;
    drop(x);
    assert!(all_are(&copy.to_vec()?, 3));
    Ok(())
}

#[test]
fn a_loan_ends_in_order_after_an_error_or_a_panic() -> Result<()> {
    let [a, b] = siblings()?;
    let mut x = long_buffer(&a)?;
    let failed = x.lend_mut(&b, |x| count_up(x).and_then(|()| increment(x).launch(&b, -1)));
    assert_error(failed, &["negative"]);
    assert!(all_are(&x.to_vec()?, 1));
    let panicking = |x: &mut Slice<u32>| count_up(x).map(|()| panic!("in a loan"));
    assert!(catch_unwind(AssertUnwindSafe(|| x.lend_mut(&b, panicking))).is_err());
    assert!(all_are(&x.to_vec()?, 2));
    Ok(())
}

#[test]
fn a_panic_follows_the_data_and_is_reported_once() -> Result<()> {
    let [a, b] = siblings()?;
    let (c, bystander) = (a.new_stream()?, a.new_stream()?);
    let mut x = a.zeros(3)?;
    poke(&mut x, 3).launch(&a, 1)?;
    x.move_to(&b)?;
    x.move_to(&c)?;
    bystander.sync()?;
    assert_error(x.to_vec(), &["kernel `poke` panicked", "the index is 3"]);
    [a, b, c].iter().try_for_each(Device::sync)
}

#[test]
fn events_order_streams_and_time_them() -> Result<()> {
    let [a, b] = siblings()?;
    let mut x = long_buffer(&a)?;
    let start = a.record()?;
    count_up(&mut x)?;
    let middle = a.record()?;
    b.wait_for(&middle)?;
    let end = b.record()?;
    end.sync()?;
    assert!(middle.is_done()?);
    let work = middle.duration_since(&start)?;
    assert!(!work.is_zero() && end.duration_since(&start)? >= work / 2);
    assert!(start.duration_since(&middle)?.is_zero());

    poke(&mut x.slice_mut(..1), 1).launch(&a, 1)?;
    assert!(matches!(a.record()?.sync(), Err(Error::Panic(_))));
    a.sync()
}

#[test]
fn pinned_transfers_wait_for_each_other_and_the_host_for_them() -> Result<()> {
    let [a, b] = siblings()?;
    let (mut x, mut y) = (long_buffer(&a)?, long_buffer(&b)?);
    let mut host = a.pinned::<u32>(x.len())?;
    assert!(all_are(host.as_slice()?, 0));
    host.as_mut_slice()?.fill(ROUNDS);
    count_up(&mut x)?;
    x.copy_from_pinned(&mut host)?;
    host.as_mut_slice()?.fill(7);
    count_up(&mut x)?;
    x.copy_to_pinned(&mut host)?;
    y.copy_from_pinned(&mut host)?;
    count_up(&mut y)?;
    y.copy_to_pinned(&mut host)?;
    assert!(all_are(host.as_slice()?, 3));
    count_up(&mut x)?;
    x.copy_from_pinned(&mut host)?;
    drop(host);
    assert!(all_are(&x.to_vec()?, 3));
    Ok(())
}

#[test]
fn pinned_memory_refuses_bad_sizes_and_reports_panics() -> Result<()> {
    let dev = device();
    let (mut x, mut host) = (dev.zeros::<u32>(3)?, dev.pinned(2)?);
    assert_error(x.copy_from_pinned(&mut host), &["length 3", "length 2"]);
    assert_error(x.copy_to_pinned(&mut host), &["length 3", "length 2"]);
    assert_error(dev.pinned::<u64>(usize::MAX), &["out of memory", "the host"]);
    x.slice(..0).copy_to_pinned(&mut dev.pinned(0)?)?;
    poke(&mut x, 3).launch(&dev, 1)?;
    x.slice(1..).copy_to_pinned(&mut host)?;
    assert_error(host.as_slice(), &["kernel `poke` panicked"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_and_the_cpu_share_pinned_memory_but_no_buffers() -> Result<()> {
    let (gpu, cpu) = (Device::cuda(0)?, Device::cpu()?);
    let (mut x, mut y, mut host) = (gpu.upload(&[1, 2])?, cpu.zeros::<u32>(2)?, gpu.pinned(2)?);
    assert_error(x.move_to(&cpu), &["cannot share memory"]);
    assert_error(y.lend(&gpu, |_| Ok(())), &["cannot share memory"]);
    assert_error(gpu.record()?.duration_since(&cpu.record()?), &["cannot compare events"]);
    x.move_to(&Device::cuda(0)?)?;
    x.copy_to_pinned(&mut host)?;
    y.copy_from_pinned(&mut host)?;
    assert_eq!(y.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_sibling_runs_while_another_is_busy() {
    let overtakes = || {
        let [a, b] = siblings()?;
        let (mut x, mut y) = (a.zeros(1 << 30)?, b.zeros(1)?);
        (0..5).try_for_each(|_| count_up(&mut x))?;
        let busy_until = a.record()?;
        increment(&mut y).launch(&b, 1)?;
        Result::<_>::Ok(!busy_until.duration_since(&b.record()?)?.is_zero())
    };
    // Other tests make the driver wait for the whole GPU.
    in_process(&[], || assert!(overtakes().unwrap()));
}
