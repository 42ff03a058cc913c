//! Faults that strike one rank at one message, which no real transport makes to order.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::transport::Transport;
use super::*;
use crate::backend::ByteRange;
use crate::backend::polling::timed_out;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    /// The rank's message of this round goes out, but it gives up before the others' come.
    Stalls(usize),
    /// In this round it gets the messages of the one before.
    Stale(usize),
    /// In this round the first message has a wrong byte.
    Torn(usize),
    /// It gives up when a broadcast has written its memory.
    InBroadcast,
}

struct Faulty {
    real: Threads,
    fault: Fault,
    rounds: Arc<AtomicUsize>,
    last: Vec<u8>,
}

impl Transport for Faulty {
    fn all_gather(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>> {
        let before = std::mem::replace(&mut self.last, self.real.all_gather(message, timeout)?);
        match (self.fault, self.rounds.fetch_add(1, Relaxed) + 1) {
            (Fault::Stalls(at), round) if at == round => Err(timed_out(timeout)),
            (Fault::Stale(at), round) if at == round => Ok(before),
            (Fault::Torn(at), round) if at == round => {
                Ok([&self.last[..9], &[0x7f], &self.last[10..]].concat())
            }
            _ => Ok(self.last.clone()),
        }
    }

    unsafe fn exchange(
        &mut self,
        from: &[ByteRange],
        to: &[ByteRange],
        limit: Duration,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real.exchange(from, to, limit) }
    }

    unsafe fn broadcast(&mut self, range: ByteRange, root: usize, timeout: Duration) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real.broadcast(range, root, timeout) }?;
        if self.fault == Fault::InBroadcast { Err(timed_out(timeout)) } else { Ok(()) }
    }

    fn leave(&mut self, notice: &[u8]) {
        self.real.leave(notice);
    }
}

/// So that the others need not wait for their timeout.
impl Drop for Faulty {
    fn drop(&mut self) {
        self.real.leave(&vec![0xff; message_bytes(2)]);
    }
}

const KEYS: [[u32; 3]; 2] = [[9, 1, 8], [2, 7, 3]];
const SORTED: [[u32; 3]; 2] = [[1, 2, 3], [7, 8, 9]];

/// A rank after its call. Each value is ten times its key.
struct Rank {
    group: Group,
    keys: Buffer<u32>,
    values: Buffer<u32>,
    result: Result<()>,
}

type Work = fn(&Group, &mut Slice<u32>, &mut Slice<u32>) -> Result<()>;

/// Two ranks, of which the second has the fault, and how many rounds that one made.
fn run(fault: Fault, work: Work) -> Result<([Rank; 2], usize)> {
    let (devices, rounds) = ([Device::auto()?, Device::auto()?], Arc::new(AtomicUsize::new(0)));
    let mut ends = Threads::connect(&devices, vec![None, None]);
    let second = Faulty { real: ends.remove(1), fault, rounds: rounds.clone(), last: Vec::new() };
    let transports: [(usize, Box<dyn Transport>); 2] =
        [(0, Box::new(ends.remove(0))), (1, Box::new(second))];
    let threads = transports.map(|(rank, transport)| {
        let group = Group::new(&devices[rank], Ranks::new(transport, rank, 2));
        thread::spawn(move || {
            let mut keys = group.device().upload(&KEYS[rank])?;
            let mut values = group.device().upload(&KEYS[rank].map(|key| 10 * key))?;
            let result = work(&group, &mut keys, &mut values);
            Ok::<_, Error>(Rank { group, keys, values, result })
        })
    });
    let [first, second] = threads.map(|thread| thread.join().unwrap());
    Ok(([first?, second?], rounds.load(Relaxed)))
}

impl Rank {
    #[track_caller]
    fn assert_has(&self, keys: [u32; 3]) {
        assert_eq!(self.keys.to_vec().unwrap(), keys);
        assert_eq!(self.values.to_vec().unwrap(), keys.map(|key| 10 * key));
    }
}

#[track_caller]
fn assert_error<T: fmt::Debug>(result: &Result<T>, words: &str) {
    let is_so = matches!(result, Err(Error::Group { problem }) if problem.contains(words));
    assert!(is_so, "{result:?}");
}

#[test]
fn where_a_sort_ends_on_some_ranks_alone_the_rest_keep_their_shares() -> Result<()> {
    let (_, last) = run(Fault::None, Group::sort_pairs)?;
    for fault in [Fault::Stalls(last), Fault::Stale(last), Fault::Torn(last)] {
        let ([done, mut cut], _) = run(fault, Group::sort_pairs)?;
        assert_eq!(done.result, Ok(()));
        done.assert_has(SORTED[0]);
        assert_error(&done.group.take_sorted_pairs::<u32, u32>(), "kept no");

        assert_error(&cut.result, "`Group::take_sorted_pairs`");
        assert!(cut.group.sort_pairs(&mut cut.keys, &mut cut.values).is_err());
        cut.assert_has([2, 3, 7]);
        assert_error(&cut.group.take_sorted::<u32>(), "other types");
        assert_error(&cut.group.take_sorted_pairs::<u32, i32>(), "other types");
        (cut.keys, cut.values) = cut.group.take_sorted_pairs()?;
        cut.assert_has(SORTED[1]);
        assert_error(&cut.group.take_sorted_pairs::<u32, u32>(), "kept no");
    }
    Ok(())
}

#[test]
fn so_do_they_of_bare_keys() -> Result<()> {
    let sort: Work = |group, keys, _| group.sort(keys);
    let ([_, cut], _) = run(Fault::Stalls(run(Fault::None, sort)?.1), sort)?;
    assert_error(&cut.result, "`Group::take_sorted`");
    assert_eq!(cut.group.take_sorted::<u32>()?.to_vec()?, SORTED[1]);
    Ok(())
}

#[test]
fn a_round_earlier_all_ranks_keep_their_elements() -> Result<()> {
    let (_, last) = run(Fault::None, Group::sort_pairs)?;
    for fault in [Fault::Stalls(last - 1), Fault::Stale(last - 1)] {
        let (ranks, _) = run(fault, Group::sort_pairs)?;
        for (rank, keys) in ranks.iter().zip([[1, 8, 9], [2, 3, 7]]) {
            assert_error(&rank.result, "another rank");
            rank.assert_has(keys);
        }
    }
    Ok(())
}

#[test]
fn a_broadcast_that_is_cut_short_changes_nothing() -> Result<()> {
    let (ranks, _) = run(Fault::InBroadcast, |group, keys, _| group.broadcast(keys, 0))?;
    for (rank, keys) in ranks.iter().zip(KEYS) {
        assert_error(&rank.result, "another rank");
        rank.assert_has(keys);
    }
    Ok(())
}

#[test]
fn no_collective_trusts_its_bytes_unless_their_sender_is_still_there() -> Result<()> {
    let collectives: [(Work, usize); 4] = [
        (|group, keys, _| group.broadcast(keys, 0), 1),
        (|group, keys, _| group.all_gather(keys).map(drop), 2),
        (|group, keys, _| group.all_to_all(&keys.slice(..2)).map(drop), 2),
        (|group, keys, _| group.all_reduce(keys, device_fn!(|a: u32, b: u32| a ^ b)), 2),
    ];
    for (work, rounds_before) in collectives {
        let ([_, cut], _) = run(Fault::Stale(rounds_before + 1), work)?;
        assert_error(&cut.result, "has given up");
        cut.assert_has(KEYS[1]);
    }
    Ok(())
}
