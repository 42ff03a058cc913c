//! Capturing work, and replaying it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::support::{POKE_LINE, assert_error, device, increment, poke, take_panic};

#[test]
fn work_runs_at_each_replay_and_not_at_the_capture() -> Result<()> {
    let dev = device();
    let (mut x, mut y) = (dev.upload(&[1, 2, 3])?, dev.zeros::<u32>(10_000)?);
    let graph = dev.capture(|| {
        increment(&mut x).launch(&dev, Grid::each())?;
        y.fill(9)?;
        y.slice_mut(..3).copy_from(&x)?;
        y.slice_mut(3..5).copy_from_host(&[7, 8])?;
        // The second reuses the first's memory, and each replay clears both anew.
        for at in [5, 6] {
            let mut scratch = dev.zeros(1)?;
            increment(&mut scratch).launch(&dev, Grid::each())?;
            y.slice_mut(at..=at).copy_from(&scratch)?;
        }
        Ok(())
    })?;
    assert_eq!((x.to_vec()?, y.to_vec()?), (vec![1, 2, 3], vec![0; 10_000]));
    for round in 1..4 {
        y.fill(0)?;
        graph.replay().writing(&mut x).writing(&mut y).launch()?;
        let y = y.to_vec()?;
        assert_eq!(y[..7], [1 + round, 2 + round, 3 + round, 7, 8, 1, 1]);
        assert_eq!(y[7..], [9; 9993]);
    }
    dev.capture(|| Ok(()))?.replay().launch()
}

#[test]
fn a_sort_replays_on_new_keys_while_other_memory_comes_and_goes() -> Result<()> {
    const LEN: usize = 100_000;
    let (dev, mut random) = (device(), fastrand::Rng::with_seed(1));
    let mut keys = dev.zeros::<u32>(LEN)?;
    let graph = dev.capture(|| keys.sort())?;
    for limit in [u32::MAX, 1000, 2] {
        let mut expected: Vec<u32> = (0..LEN).map(|_| random.u32(..limit)).collect();
        keys.copy_from_host(&expected)?;
        let bystander = dev.upload(&expected)?;
        graph.replay().writing(&mut keys).launch()?;
        assert!(bystander.to_vec()? == expected);
        expected.sort();
        assert!(keys.to_vec()? == expected);
    }
    Ok(())
}

#[test]
fn an_argsort_replays_into_the_buffer_that_it_made() -> Result<()> {
    let dev = device();
    let (mut keys, mut order) = (dev.zeros::<u32>(4)?, None);
    let graph = dev.capture(|| keys.argsort_u32().map(|made| order = Some(made)))?;
    let mut order = order.unwrap();
    for (given, expected) in [([7, 5, 7, 1], [3, 1, 0, 2]), ([2, 9, 0, 2], [2, 0, 3, 1])] {
        keys.copy_from_host(&given)?;
        graph.replay().reading(&keys).writing(&mut order).launch()?;
        assert_eq!(order.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_replay_must_be_lent_the_very_buffers() -> Result<()> {
    let dev = device();
    let (mut x, mut y) = (dev.upload(&[5u32; 4])?, dev.zeros(4)?);
    let graph = dev.capture(|| y.slice_mut(1..).copy_from(&x.slice(1..)))?;
    assert_error(graph.replay().writing(&mut y).launch(), &["12 bytes", "`.reading(..)`"]);
    assert_error(graph.replay().reading(&x).reading(&y).launch(), &["`.writing(..)`"]);
    assert_error(graph.replay().reading(&x.slice(..3)).writing(&mut y).launch(), &["not lent"]);
    assert_error(graph.replay().reading(&x.slice(2..)).writing(&mut y).launch(), &["not lent"]);
    x.move_to(&dev.new_stream()?)?;
    assert_error(graph.replay().reading(&x).writing(&mut y).launch(), &["another device"]);
    assert_eq!(y.to_vec()?, [0; 4]);
    x.move_to(&dev)?;
    graph.replay().reading(&x.slice(1..)).writing(&mut y).launch()?;
    assert_eq!(y.to_vec()?, [0, 5, 5, 5]);

    // The allocator is likely to give the same address again.
    drop(y);
    assert_error(
        graph.replay().reading(&x).writing(&mut dev.zeros::<u32>(4)?).launch(),
        &["not lent"],
    );
    Ok(())
}

#[test]
fn buffers_can_enter_and_leave_a_capture() -> Result<()> {
    let dev = device();
    let (given, mut made) = (dev.upload(&[4u32, 5])?, None);
    let graph = dev.capture(|| {
        let mut sum = dev.zeros(2)?;
        sum.copy_from(&given)?;
        drop(given);
        dev.zeros::<u32>(2)?.fill(99)?;
        increment(made.insert(sum)).launch(&dev, Grid::each())
    })?;
    let (mut made, _later) = (made.unwrap(), dev.upload(&[77u32, 77])?);
    assert_eq!(made.to_vec()?, [0, 0]);
    for _ in 0..2 {
        graph.replay().writing(&mut made).launch()?;
        assert_eq!(made.to_vec()?, [5, 6]);
    }
    drop(graph);
    assert_eq!(made.to_vec()?, [5, 6]);
    Ok(())
}

#[test]
fn what_a_graph_cannot_hold_is_an_error() -> Result<()> {
    let dev = device();
    let (sibling, event, earlier) = (dev.new_stream()?, dev.record()?, dev.capture(|| Ok(()))?);
    let (mut x, mut host) = (dev.zeros::<u32>(1)?, dev.pinned(1)?);
    let graph = dev.capture(|| {
        assert_error(dev.sync(), &["cannot wait for the device while capturing a graph"]);
        assert_error(x.to_vec(), &["cannot download while"]);
        assert_error(dev.time(|| Ok(())), &["cannot time work while"]);
        assert_error(dev.wait_for(&event), &["cannot wait for an event while"]);
        assert_error(x.move_to(&sibling), &["while capturing"]);
        assert_error(x.copy_to_pinned(&mut host), &["pinned memory while"]);
        assert_error(earlier.replay().launch(), &["cannot replay a graph while"]);
        assert_error(sibling.capture(|| Ok(())), &["another capture"]);
        increment(&mut x).launch(&dev, 1)
    })?;
    graph.replay().writing(&mut x).launch()?;
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_failed_capture_leaves_the_device_as_it_was() -> Result<()> {
    let dev = device();
    let mut x = dev.zeros(1)?;
    let failed = dev.capture(|| x.fill(5).and_then(|()| dev.zeros::<u8>(usize::MAX).map(drop)));
    assert!(matches!(failed, Err(Error::OutOfMemory { .. })));
    let panicking = || x.fill(5).map(|()| panic!("in a capture"));
    assert!(catch_unwind(AssertUnwindSafe(|| dev.capture(panicking))).is_err());
    increment(&mut x).launch(&dev, 1)?;
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}

#[test]
fn other_threads_use_the_device_during_a_capture() -> Result<()> {
    let dev = device();
    let meanwhile = || {
        let mut x = dev.zeros(1)?;
        increment(&mut x).launch(&dev, 1)?;
        x.to_vec()
    };
    let graph = dev.capture(|| {
        assert_eq!(std::thread::scope(|scope| scope.spawn(meanwhile).join()).unwrap()?, [1]);
        Ok(())
    })?;
    graph.replay().launch()
}

#[test]
fn a_panic_in_a_replay_is_reported_and_stops_the_rest() -> Result<()> {
    let dev = device();
    let mut x = dev.zeros(2)?;
    let graph = dev.capture(|| {
        increment(&mut x).launch(&dev, 2)?;
        poke(&mut x, 2).launch(&dev, 1)?;
        increment(&mut x).launch(&dev, 2)
    })?;
    for round in 1..3 {
        graph.replay().writing(&mut x).launch()?;
        graph.replay().writing(&mut x).launch()?;
        let panic = take_panic(&dev);
        assert_eq!((panic.kernel, panic.location.line), ("poke", POKE_LINE));
        assert_eq!(x.to_vec()?, [round; 2]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_clears_and_copies_more_than_four_gib_and_gives_its_memory_back() -> Result<()> {
    const LEN: usize = (1 << 32) + 5;
    let dev = Device::cuda(0)?;
    let mut x = dev.zeros::<u8>(LEN)?;
    for _ in 0..=dev.limits().memory_bytes / LEN {
        x.fill(1)?;
        let graph = dev.capture(|| {
            let mut scratch = dev.zeros(LEN)?;
            x.copy_from(&scratch)?;
            scratch.fill(2)
        })?;
        for _ in 0..2 {
            graph.replay().writing(&mut x).launch()?;
        }
        drop(graph);
        assert_eq!(x.slice(LEN - 9..).to_vec()?, [0; 9]);
    }
    Ok(())
}
