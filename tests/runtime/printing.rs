//! `println!` in a kernel.

use std::os::fd::{AsFd, AsRawFd, RawFd};

use warpsmith::prelude::*;

use crate::support::{device, in_process};

#[kernel]
fn greet(threads: usize, fail: bool) {
    let me = thread::global_id();
    if me < threads {
        println!("> thread {me}");
    }
    assert!(!fail);
}

fn lines(printed: &str) -> Vec<&str> {
    printed.lines().filter_map(|line| Some(line.split_once("> ")?.1)).collect()
}

#[test]
fn lines_appear_at_the_next_synchronising_call_even_after_a_panic() {
    let printed = in_process(&[], || {
        let dev = device();
        greet(1, false).launch(&dev, 1).unwrap();
        println!("> launched");
        dev.sync().unwrap();
        println!("> synchronised");
        greet(1, true).launch(&dev, Grid::new(1, 1)).unwrap();
        dev.sync().unwrap_err();
        dev.sync().unwrap();
    });
    if let Some(printed) = printed {
        assert_eq!(lines(&printed), ["launched", "thread 0", "synchronised", "thread 0"]);
    }
}

#[test]
fn every_line_is_printed_whole_or_counted() {
    const THREADS: usize = 300_000;
    let printed = in_process(&[], || {
        let dev = device();
        greet(THREADS, false).launch(&dev, THREADS).unwrap();
        dev.sync().unwrap();
    });
    if let Some(printed) = printed {
        let number = |line: &str| line.strip_prefix("thread ").unwrap().parse::<usize>().unwrap();
        let threads: std::collections::HashSet<_> =
            lines(&printed).into_iter().map(number).collect();
        assert!(threads.len() > 100_000 && threads.iter().all(|&thread| thread < THREADS));
        assert!(printed.contains(&format!("[{} more lines", THREADS - threads.len())));
    }
}

#[test]
fn a_closed_output_loses_the_lines_but_not_the_panic() {
    in_process(&[], || {
        let (dev, (reader, writer)) = (device(), std::io::pipe().unwrap());
        let stdout = std::io::stdout().as_fd().try_clone_to_owned().unwrap();
        drop(reader);
        // SAFETY: both descriptors are open, and this process runs no other test.
        let write_to = |file: RawFd| assert_eq!(unsafe { libc::dup2(file, 1) }, 1);
        write_to(writer.as_raw_fd());
        let results = [false, true].map(|fail| {
            greet(1, fail).launch(&dev, 1)?;
            dev.sync()
        });
        write_to(stdout.as_raw_fd());
        assert!(matches!(results, [Ok(()), Err(warpsmith::Error::Panic(_))]), "{results:?}");
    });
}
