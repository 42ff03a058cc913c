//! Ranks that are processes on one GPU. NCCL takes each for a machine of its own, and joins them by loopback sockets.

use std::cell::Cell;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::cases;

/// The rank, the size and a folder for the ids.
const PLACE: &str = "WARPSMITH_TEST_RANK";

/// Runs the calling test again in so many processes, where `body` runs and this gives nothing.
fn in_processes(
    size: usize,
    body: fn(&dyn Fn() -> Result<Group>) -> Result<()>,
) -> Vec<ExitStatus> {
    if let Ok(place) = env::var(PLACE) {
        let (rank, folder) = place.split_once(' ').unwrap();
        let joined = Cell::new(0);
        body(&|| {
            join(
                PathBuf::from(folder).join(joined.replace(joined.get() + 1).to_string()),
                rank.parse().unwrap(),
                size,
            )
        })
        .unwrap();
        return Vec::new();
    }
    let folder = tempfile::tempdir().unwrap();
    let start = |rank: usize| {
        Command::new(env::current_exe().unwrap())
            .args([
                thread::current().name().unwrap(),
                "--exact",
                "--nocapture",
                "--include-ignored",
                "--quiet",
            ])
            .env(PLACE, format!("{rank} {}", folder.path().display()))
            .envs([
                ("NCCL_HOSTID", &*rank.to_string()),
                ("NCCL_SOCKET_IFNAME", "lo"),
                ("NCCL_IB_DISABLE", "1"),
            ])
            .spawn()
            .unwrap()
    };
    Vec::from_iter((0..size).map(start)).into_iter().map(|mut rank| rank.wait().unwrap()).collect()
}

/// The first rank leaves the id in the file.
fn join(file: PathBuf, rank: usize, size: usize) -> Result<Group> {
    if rank == 0 {
        fs::write(&file, NcclId::new()?.0).unwrap();
    }
    let read = |_| {
        thread::sleep(Duration::from_millis(10));
        fs::read(&file).ok()?.try_into().ok()
    };
    let id = NcclId((0..6000).find_map(read).expect("the first rank has made no id"));
    Group::from_nccl(&Device::cuda(0)?, id, rank, size)
}

macro_rules! all_cases {
    ($($name:ident: $size:literal,)*) => {$(
        #[test]
        #[ignore = "needs a GPU"]
        fn $name() {
            assert!(in_processes($size, |join| cases::all(join)).iter().all(ExitStatus::success));
        }
    )*};
}
all_cases!(one_rank: 1, two_ranks: 2, three_ranks: 3,);

/// The last of three ranks is killed so long after they have begun to sort again and again.
fn survive(group: Group, after: Duration) -> Result<()> {
    const TIMEOUT: Duration = Duration::from_secs(10);
    let sorted = Vec::from_iter((0..1 << 22).map(|i| 3 * i + group.rank() as u32));
    let fresh = group.device().upload(&sorted)?;
    group.sort(&mut fresh.to_buffer()?)?;
    if group.rank() == 2 {
        let die = move || {
            thread::sleep(after);
            // SAFETY: this only ends the process.
            unsafe { libc::kill(libc::getpid(), libc::SIGKILL) }
        };
        if after.is_zero() { _ = die() } else { drop(thread::spawn(die)) }
    }
    group.set_timeout(TIMEOUT);
    loop {
        let (mut keys, start) = (fresh.to_buffer()?, Instant::now());
        let Err(error) = group.sort(&mut keys) else { continue };
        println!("rank {} after {:.1?}: {error}", group.rank(), start.elapsed());
        assert!(matches!(error, Error::Group { .. }) && start.elapsed() < 2 * TIMEOUT);
        let again = group.sort(&mut keys).unwrap_err();
        // Only a sort that failed in its last round says more than later calls do.
        if let Ok(share) = group.take_sorted::<u32>() {
            assert!(error.to_string().starts_with(&format!("{again}; the sort was all but done")));
            assert!(share.len() == sorted.len() && share.is_sorted()?);
        } else {
            assert_eq!(again, error);
        }
        keys.sort()?;
        assert!(keys.to_vec()? == sorted);
        return Ok(());
    }
}

#[track_caller]
fn assert_only_the_last_died(ends: &[ExitStatus]) {
    if let [survivors @ .., last] = ends {
        assert!(
            survivors.iter().all(ExitStatus::success) && last.signal() == Some(libc::SIGKILL),
            "{ends:?}"
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_that_is_killed_between_calls() {
    assert_only_the_last_died(&in_processes(3, |join| survive(join()?, Duration::ZERO)));
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_that_is_killed_in_a_call() {
    assert_only_the_last_died(&in_processes(3, |join| {
        survive(join()?, Duration::from_millis(300))
    }));
}
