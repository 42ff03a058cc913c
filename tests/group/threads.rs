//! Ranks that are threads, on siblings of the usual device.

use std::thread;

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::cases;
use crate::outcomes::assert_error;

fn groups(size: usize) -> Result<Vec<Group>> {
    Group::from_devices(&(0..size).map(|_| Device::auto()).collect::<Result<Vec<_>>>()?)
}

fn on_each_size(case: fn(Group) -> Result<()>) -> Result<()> {
    [1, 2, 3, 5].into_iter().try_for_each(|size| {
        let ranks = Vec::from_iter(
            groups(size)?.into_iter().map(|group| thread::spawn(move || case(group))),
        );
        ranks.into_iter().try_for_each(|rank| rank.join().unwrap())
    })
}

macro_rules! tests {
    ($($name:ident: $case:expr;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            on_each_size($case)
        }
    )*};
}
tests! {
    sorts_equal_a_stable_sort_of_all_the_data: |group| cases::sorts(&group);
    collectives_equal_plain_loops: |group| cases::collectives(&group);
    a_panic_is_an_error_on_every_rank: |group| cases::panics(&group);
    too_little_memory_is_an_error_on_every_rank: |group| cases::too_little_memory(&group);
    bad_arguments_are_an_error_on_every_rank: |group| cases::bad_arguments(&group);
    closures_must_capture_the_same_on_every_rank: |group| cases::other_captures(&group);
    a_rank_that_leaves_is_named: cases::one_leaves;
    a_rank_that_does_not_come_ends_the_group: cases::one_is_late;
}

#[test]
fn one_thread_that_takes_every_rank_gets_an_error() -> Result<()> {
    let groups = groups(2)?;
    groups[0].set_timeout(std::time::Duration::from_millis(10));
    for group in &groups {
        assert_error(
            group.sort(&mut group.device().zeros::<u32>(1)?),
            &["within 10ms", "set_timeout"],
        );
    }
    Ok(())
}

#[test]
fn a_rank_whose_call_panics_on_the_host_has_left() -> Result<()> {
    struct Panicking;

    impl warpsmith::Allocator for Panicking {
        fn least_bytes(&self) -> usize {
            8
        }

        fn allocate(&self, _: usize) -> Result<Option<u64>> {
            panic!("no memory today")
        }

        unsafe fn free(&self, _: u64, _: usize) {}
    }

    let groups = groups(2)?;
    // SAFETY: it gives no memory.
    unsafe { groups[0].device().set_allocator(Panicking) }?;
    let gather = |rank: usize| groups[rank].all_gather(&groups[rank].device().upload(&[7u32])?);
    thread::scope(|scope| {
        let other = scope.spawn(|| gather(1));
        assert!(scope.spawn(|| gather(0)).join().is_err());
        assert_error(gather(0), &["rank 0 has left"]);
        assert_error(other.join().unwrap(), &["rank 0 has left"]);
    });
    Ok(())
}

#[test]
fn a_capture_is_refused() -> Result<()> {
    let group = groups(1)?.remove(0);
    let mut keys = group.device().zeros::<u32>(3)?;
    assert_error(group.device().capture(|| group.broadcast(&mut keys, 0)), &["while capturing"]);
    Ok(())
}

#[test]
fn devices_that_make_no_group_are_refused() -> Result<()> {
    let dev = Device::cpu()?;
    assert_error(Group::from_devices(&[]), &["1 to 1024 ranks, not 0"]);
    assert_error(Group::from_devices(&[dev.clone(), dev.clone()]), &["different streams"]);
    assert_error(Group::from_nccl(&dev, NcclId([0; _]), 2, 2), &["no rank 2"]);
    assert_error(Group::from_nccl(&dev, NcclId([0; _]), 0, 1), &["cannot reach the CPU device"]);
    Ok(())
}
