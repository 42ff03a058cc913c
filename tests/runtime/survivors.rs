//! Threads that wait for one that has panicked do not wait for ever.

use warpsmith::Result;
use warpsmith::prelude::*;

use crate::support::{device, take_panic};

#[test]
fn barriers_and_shuffles_do_not_wait_for_a_panicked_thread() -> Result<()> {
    #[kernel]
    fn fragile(culprit: u32, out: &mut [u32]) {
        let mut value = thread::rank();
        for round in 0..4 {
            assert!(round != 2 || thread::rank() != culprit, "gave up");
            value ^= warp::shuffle_xor(value, 1) ^ warp::ballot(value > 9);
            block::sync();
        }
        out[thread::global_id()] = value;
    }
    let dev = device();
    let mut out = dev.zeros(1024)?;
    for culprit in [0, 31, 100, 255] {
        fragile(culprit, &mut out).launch(&dev, Grid::each())?;
        assert_eq!(take_panic(&dev).thread, [culprit, 0, 0]);
    }
    Ok(())
}

#[test]
#[allow(clippy::while_immutable_condition, reason = "another thread is to change it")]
fn spin_waits_notice_a_panic() -> Result<()> {
    #[device]
    fn is_set(flag: &mut u32) -> bool {
        atomic::add_acq_rel(flag, 0) != 0
    }
    #[kernel]
    fn stood_up(how: u32, culprit: usize, flags: &mut [u32]) {
        if thread::global_id() == culprit {
            while atomic::load(&flags[1]) == 0 {}
            panic!("never came");
        }
        if block::id() == 1 {
            atomic::store(&mut flags[1], 1);
        }
        match how {
            0 => while atomic::load_acquire(&flags[0]) == 0 {},
            1 => while atomic::swap(&mut flags[0], 0) == 0 {},
            2 => while atomic::compare_exchange(&mut flags[0], 1, 2) != 1 {},
            3 => while atomic::or(&mut flags[0], 0) == 0 {},
            4 => while atomic::max(&mut flags[0], 0) == 0 {},
            5 => while !is_set(&mut flags[0]) {},
            // A semaphore that is never free.
            6 => {
                while atomic::add(&mut flags[2], 1) != 0 {
                    atomic::sub(&mut flags[2], 1);
                }
            }
            7 => {
                let mut is_clear = || atomic::min(&mut flags[0], 9) == 0;
                while is_clear() {}
            }
            8 => {
                for _ in 0u64.. {
                    if is_set(&mut flags[0]) {
                        break;
                    }
                }
            }
            _ => {
                while flags[0] == 0 {
                    atomic::fence();
                }
            }
        }
    }
    let dev = device();
    for (how, culprit) in itertools::iproduct!(0..10, [0, 100]) {
        stood_up(how, culprit, &mut dev.upload(&[0, 0, 1])?).launch(&dev, Grid::new(8, 64))?;
        assert_eq!(take_panic(&dev).message, "never came");
    }
    Ok(())
}

#[test]
fn a_team_does_not_wait_for_a_leader_that_has_gone() -> Result<()> {
    /// Block 0 panics, and each other leader ends on hearing that, or panics too.
    #[device]
    fn is_done(leader_panics: bool, flag: &u32) -> bool {
        assert!(!leader_panics && block::id() > 0, "leader gone");
        atomic::load(flag) != 0
    }
    #[kernel]
    fn follow(how: u32, leader_panics: bool, flag: &[u32]) {
        let (done, leads) = (shared::array::<u32, 1>(), thread::rank() == 0);
        if thread::rank() == 1 {
            done[0] = 0;
        }
        block::sync();
        let ask = || leads && is_done(leader_panics, &flag[0]);
        match how {
            0 => while !block::sync_or(ask()) {},
            1 => while !warp::any(ask()) {},
            2 => while warp::shuffle(ask() as u32, 0) != 12345 {},
            3 => while block::reduce(ask() as u32, |a, b| a | b) != 12345 {},
            _ => loop {
                if ask() {
                    done[0] = 1;
                }
                warp::sync();
                if done[0] == 1 {
                    break;
                }
                warp::sync();
            },
        }
    }
    let dev = device();
    for (how, leader_panics) in itertools::iproduct!(0..5, [true, false]) {
        follow(how, leader_panics, &dev.zeros(1)?).launch(&dev, Grid::new(8, 32))?;
        assert_eq!(take_panic(&dev).message, "leader gone");
    }
    Ok(())
}

#[test]
fn of_many_threads_that_panic_at_once_one_is_reported_whole() -> Result<()> {
    #[kernel]
    fn crowd(x: &[u32]) {
        let me = thread::global_id();
        block::sync();
        match me % 4 {
            0 => assert_eq!(x[me], 1, "in thread {me}"),
            1 => _ = 7 / x[me],
            2 => _ = x[me].checked_sub(1).expect("too small"),
            _ => _ = x[me + x.len()],
        }
        block::sync();
    }
    let dev = device();
    let x = dev.zeros(1 << 16)?;
    for threads in [1, 2, 3, 5, 32, 100, 1024].repeat(10) {
        crowd(&x).launch(&dev, Grid::new(x.len() / threads, threads))?;
        let panic = take_panic(&dev);
        let me = panic.block[0] as usize * threads + panic.thread[0] as usize;
        let expected = [
            format!("assertion `left == right` failed: in thread {me}\n  left: 0\n right: 1"),
            "attempt to divide by zero".to_owned(),
            "too small".to_owned(),
            format!("index out of bounds: the len is 65536 but the index is {}", me + 65536),
        ];
        assert_eq!(panic.message, expected[me % 4]);
    }
    Ok(())
}
