//! The faults that the CPU device's checking mode reports.

use warpsmith::prelude::*;
use warpsmith::{Panic, Result};

use crate::support::{assert_error, in_process, take_panic};

/// The place of the line of this file that ends in the comment `// name`.
fn line(name: &str) -> String {
    let mut lines = include_str!("checking.rs").lines();
    let index = lines.position(|line| line.ends_with(&format!("// {name}"))).unwrap();
    format!("{}:{}", file!(), index + 1)
}

/// Asserts that the message starts with `title`, and has these deeds at the lines of these names.
#[track_caller]
fn assert_report(panic: &Panic, title: &str, deeds: &[(&str, &str)]) {
    let has = |&(deed, name): &(&str, &str)| {
        let wanted = format!("{deed} {}", line(name));
        panic.message.lines().any(|line| line.ends_with(&wanted))
    };
    assert!(panic.message.starts_with(title) && deeds.iter().all(has), "{panic}");
}

const SHARED_RACE: &str = "data race in shared memory";
const GLOBAL_RACE: &str = "data race in global memory";
const UNWRITTEN: &str = "read of unwritten shared memory";

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
enum Between {
    Nothing,
    Shuffle,
    Vote,
    Fence,
    WarpSync,
    Barrier,
}

/// The thread `to` reads what the thread `from` writes.
#[kernel]
fn hand_over(from: u32, to: u32, between: Between, out: &mut [u32]) {
    let cell = shared::array::<u32, 1>();
    if thread::rank() == from {
        cell[0] = 7; // give
    }
    match between {
        Between::Nothing => {}
        Between::Shuffle => _ = warp::shuffle(1, from),
        Between::Vote => _ = warp::ballot(true),
        Between::Fence => atomic::fence(),
        Between::WarpSync => warp::sync(),
        Between::Barrier => block::sync(),
    }
    if thread::rank() == to {
        out[0] = cell[0]; // take
    }
}

#[test]
fn only_a_barrier_around_both_threads_orders_them() -> Result<()> {
    use Between::*;
    let dev = Device::cpu_checked()?;
    for (from, to) in [(3, 9), (9, 3), (3, 40), (40, 3)] {
        for between in [Nothing, Shuffle, Vote, Fence, WarpSync, Barrier] {
            let mut out = dev.zeros(1)?;
            hand_over(from, to, between, &mut out).launch(&dev, Grid::new(1, 64))?;
            if between == Barrier || between == WarpSync && from / 32 == to / 32 {
                assert_eq!(out.to_vec()?, [7]);
                continue;
            }
            let panic = take_panic(&dev);
            let writes = format!("block 0, thread {from} writes at");
            let reads = format!("block 0, thread {to} reads at");
            assert_report(&panic, SHARED_RACE, &[(&writes, "give"), (&reads, "take")]);
            let later = line(if panic.thread[0] == from { "give" } else { "take" });
            assert!(
                panic.to_string().starts_with(&format!("kernel `hand_over` panicked at {later}:"))
            );
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(u8)]
enum Touch {
    Read,
    Write,
    Load,
    Store,
    Add,
}

#[device]
fn touch(how: Touch, place: &mut u32) -> u32 {
    match how {
        Touch::Read => return *place,               // Read
        Touch::Write => *place = 1,                 // Write
        Touch::Load => return atomic::load(place),  // Load
        Touch::Store => atomic::store(place, 1),    // Store
        Touch::Add => return atomic::add(place, 1), // Add
    }
    0
}

#[kernel]
fn meet(threads: [usize; 2], how: [Touch; 2], x: &mut [u32], out: &mut [u32]) {
    if thread::global_id() == threads[0] {
        out[0] = touch(how[0], &mut x[0]); // first caller
    } else if thread::global_id() == threads[1] {
        out[1] = touch(how[1], &mut x[0]); // second caller
    }
}

#[test]
fn every_pair_of_accesses_races_unless_both_read_or_both_are_atomic() -> Result<()> {
    let touches = [
        (Touch::Read, "reads at", "Read"),
        (Touch::Write, "writes at", "Write"),
        (Touch::Load, "atomic access at", "Load"),
        (Touch::Store, "atomic access at", "Store"),
        (Touch::Add, "atomic access at", "Add"),
    ];
    let dev = Device::cpu_checked()?;
    // In one warp, in two warps, in blocks that run together, and in blocks that do not.
    for other in [1, 32, 64, 64 * 19] {
        for (one, two) in itertools::iproduct!(touches, touches) {
            let how = [one.0, two.0];
            meet([0, other], how, &mut dev.zeros(1)?, &mut dev.zeros(2)?)
                .launch(&dev, Grid::new(20, 64))?;
            let all = |allowed: &[Touch]| how.iter().all(|how| allowed.contains(how));
            if all(&[Touch::Read, Touch::Load]) || all(&[Touch::Load, Touch::Store, Touch::Add]) {
                dev.sync()?;
                continue;
            }
            let panic = take_panic(&dev);
            let callers = [("called from", "first caller"), ("called from", "second caller")];
            assert_report(&panic, GLOBAL_RACE, &[(one.1, one.2), (two.1, two.2)]);
            assert_report(&panic, GLOBAL_RACE, &callers);
            let who = format!("block {}, thread {} ", other / 64, other % 64);
            assert!(panic.message.contains(&who), "{panic}");
        }
    }
    Ok(())
}

#[test]
fn a_write_races_with_a_reader_that_others_came_after() -> Result<()> {
    #[kernel]
    fn reuse(x: &mut [u32], out: &mut [u32]) {
        if thread::rank() == 5 || warp::id() == 1 {
            out[thread::global_id()] = x[0]; // many read
        }
        warp::sync();
        if thread::rank() == 63 {
            x[0] = 1; // one writes
        }
    }
    let dev = Device::cpu_checked()?;
    reuse(&mut dev.zeros(1)?, &mut dev.zeros(64)?).launch(&dev, Grid::new(1, 64))?;
    let deeds = [("thread 5 reads at", "many read"), ("thread 63 writes at", "one writes")];
    assert_report(&take_panic(&dev), GLOBAL_RACE, &deeds);
    Ok(())
}

#[test]
fn accesses_race_only_if_they_share_a_byte() -> Result<()> {
    #[kernel]
    fn overlap(at: usize, bytes: &mut [u8]) {
        if thread::rank() == 0 {
            mem::store(bytes, 496, [1; 32]); // wide
        } else {
            bytes[at] = 2; // narrow
        }
    }
    let dev = Device::cpu_checked()?;
    for at in 494..530 {
        overlap(at, &mut dev.zeros(600)?).launch(&dev, Grid::new(1, 2))?;
        if (496..528).contains(&at) {
            let deeds = [("writes at", "wide"), ("writes at", "narrow")];
            assert_report(&take_panic(&dev), GLOBAL_RACE, &deeds);
        }
        dev.sync()?;
    }
    Ok(())
}

#[test]
fn a_flag_needs_a_fence_of_enough_scope_on_each_side() -> Result<()> {
    #[device]
    fn fence(scope: u32) {
        match scope {
            0 => {}
            1 => atomic::fence_block(),
            _ => atomic::fence(),
        }
    }
    #[kernel]
    fn message(reader: usize, scopes: [u32; 2], late: bool, flag: &mut [u32], x: &mut [u32]) {
        if thread::global_id() == 0 {
            x[0] = 7; // send
            fence(scopes[0]);
            if late {
                x[0] = 8; // send late
            }
            atomic::store(&mut flag[0], 1);
        } else if thread::global_id() == reader {
            while atomic::load(&flag[0]) == 0 {}
            fence(scopes[1]);
            x[1] = x[0]; // receive
        }
    }
    let dev = Device::cpu_checked()?;
    for (reader, needed) in [(40, 1), (64, 2)] {
        for (release, acquire, late) in itertools::iproduct!(0..3, 0..3, [false, true]) {
            let mut x = dev.zeros(2)?;
            message(reader, [release, acquire], late, &mut dev.zeros(1)?, &mut x)
                .launch(&dev, Grid::new(2, 64))?;
            if late || release.min(acquire) < needed {
                let send = ("writes at", if late { "send late" } else { "send" });
                assert_report(&take_panic(&dev), GLOBAL_RACE, &[send, ("reads at", "receive")]);
            } else {
                assert_eq!(x.to_vec()?, [7, 7]);
            }
        }
    }
    Ok(())
}

#[test]
fn each_block_must_write_the_shared_memory_that_it_reads() -> Result<()> {
    #[kernel]
    fn forgetful(culprit: usize, forgets: u32, out: &mut [u32]) {
        let (counts, extra) = (shared::array::<u32, 1>(), shared::slice::<u32>(1));
        if thread::rank() == 0 && (block::id(), forgets) != (culprit, 0) {
            counts[0] = 0;
        }
        if thread::rank() == 0 && (block::id(), forgets) != (culprit, 1) {
            extra[0] = 0;
        }
        block::sync();
        atomic::add(&mut counts[0], 1); // count
        out[thread::global_id()] = extra[0]; // look
    }
    let (dev, grid) = (Device::cpu_checked()?, Grid::new(9, 2).shared_bytes(4));
    let mut out = dev.zeros(18)?;
    forgetful(8, 0, &mut out).launch(&dev, grid)?;
    let count = ("block 8, thread 0 makes an atomic access at", "count");
    assert_report(&take_panic(&dev), UNWRITTEN, &[count]);
    forgetful(8, 1, &mut out).launch(&dev, grid)?;
    assert_report(&take_panic(&dev), UNWRITTEN, &[("block 8, thread 0 reads at", "look")]);
    forgetful(9, 0, &mut out).launch(&dev, grid)?;
    dev.sync()
}

#[test]
#[allow(clippy::while_immutable_condition, reason = "another thread is to change it")]
fn waits_that_cannot_end_name_their_lines() -> Result<()> {
    #[kernel]
    fn wait(how: u32, flags: &mut [u32]) {
        match (how, block::id()) {
            (0, 0) => while atomic::load(&flags[0]) == 0 {}, // first waiter
            (0, _) => while atomic::or(&mut flags[1], 0) == 0 {}, // second waiter
            (1, _) if thread::rank() == 0 => while flags[0] == 0 {}, // plain waiter
            (1, _) => flags[0] = 1,                          // plain signal
            _ if thread::rank() == 0 => block::sync(),       // one barrier
            _ => block::sync(),                              // another barrier
        }
    }
    let dev = Device::cpu_checked()?;
    wait(0, &mut dev.zeros(2)?).launch(&dev, Grid::new(2, 1))?;
    let first = ("block 0, thread 0 waits at", "first waiter");
    let second = ("block 1, thread 0 waits at", "second waiter");
    assert_report(&take_panic(&dev), "deadlock", &[first, second]);

    wait(1, &mut dev.zeros(2)?).launch(&dev, Grid::new(1, 2))?;
    let deeds = [("reads at", "plain waiter"), ("writes at", "plain signal")];
    assert_report(&take_panic(&dev), GLOBAL_RACE, &deeds);

    wait(2, &mut dev.zeros(2)?).launch(&dev, Grid::new(1, 2))?;
    assert_error(dev.sync(), &["divergent", &line("one barrier"), &line("another barrier")]);
    Ok(())
}

/// A bitonic sort of 64 keys, without its barrier number `skipped`.
#[kernel(threads = 64)]
fn leaky_sort(skipped: u32, keys: &mut [u32]) {
    let (tile, me) = (shared::array::<u32, 64>(), thread::rank() as usize);
    let mut barriers = 0;
    let mut sync = || {
        if barriers != skipped {
            block::sync();
        }
        barriers += 1;
    };
    tile[me] = keys[me];
    for stage in 1..=6 {
        for step in (0..stage).rev() {
            sync();
            let other = me ^ (1 << step);
            if other > me && (tile[me] > tile[other]) == (me & (1 << stage) == 0) {
                tile.swap(me, other);
            }
        }
    }
    sync();
    keys[me] = tile[me];
}

#[test]
fn a_block_sort_without_any_one_of_its_barriers_is_caught() -> Result<()> {
    const BARRIERS: u32 = 22;
    let dev = Device::cpu_checked()?;
    let keys: Vec<u32> = (0..64).map(|i| (i * 37 + 11) % 64).collect();
    for skipped in 0..BARRIERS {
        leaky_sort(skipped, &mut dev.upload(&keys)?).launch(&dev, 64)?;
        assert_report(&take_panic(&dev), SHARED_RACE, &[]);
    }
    let mut keys = dev.upload(&keys)?;
    leaky_sort(BARRIERS, &mut keys).launch(&dev, 64)?;
    assert_eq!(keys.to_vec()?, Vec::from_iter(0..64));
    Ok(())
}

#[test]
fn a_launch_past_the_limits_is_refused() {
    #[kernel]
    fn sprinkle(x: &mut [u8]) {
        for i in 0..x.len() / 512 {
            x[512 * i] += 1;
        }
    }
    in_process(&[("WARPSMITH_CHECK_MIB", "8")], || {
        let dev = Device::cpu_checked().unwrap();
        let run = |len, blocks: u32| {
            sprinkle(&mut dev.zeros(len)?).launch(&dev, Grid::new(blocks, 1))?;
            dev.sync()
        };
        assert_error(run(1, (1 << 22) + 1), &["4194305 blocks in the checking mode", "4194304"]);
        assert_error(run(1 << 20, 1), &["too large for the checking mode", "8 MiB"]);
        run(1 << 16, 1).unwrap();
    });
}

#[test]
fn a_variable_turns_it_on() {
    in_process(&[("WARPSMITH_CHECK", "1"), ("WARPSMITH_DEVICE", "")], || {
        for dev in [Device::auto().unwrap(), Device::cpu().unwrap()] {
            let mut out = dev.zeros(1).unwrap();
            hand_over(0, 1, Between::Nothing, &mut out).launch(&dev, 2).unwrap();
            assert_error(out.to_vec(), &[SHARED_RACE]);
        }
    });
}

#[test]
fn the_variable_does_not_leave_a_gpu_silently_unchecked() {
    in_process(&[("WARPSMITH_CHECK", "1"), ("WARPSMITH_DEVICE", "cuda")], || {
        assert_error(Device::auto(), &["WARPSMITH_DEVICE is `cuda`", "WARPSMITH_CHECK"]);
    });
}

#[test]
fn a_misspelt_value_of_the_variable_is_an_error() {
    in_process(&[("WARPSMITH_CHECK", "yes")], || {
        assert_error(Device::cpu(), &["WARPSMITH_CHECK is `yes`", "`1`"]);
    });
}
