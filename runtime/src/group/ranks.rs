//! How the ranks come to one verdict on each step of a call.

use std::cmp::Reverse;
use std::fmt::Display;
use std::time::Duration;

use nanoserde::{DeBin, SerBin};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::transport::{GRACE, Transport};
use crate::{Error, Result};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// A longer text is cut.
const TEXT_BYTES: usize = 1 << 10;
/// The number of no round. A rank's notice that it has left has it, and holds for all.
const ANY_ROUND: u64 = 0;

#[derive(DeBin, SerBin)]
enum Message {
    Ready { call: String, digest: Option<u64>, numbers: Vec<usize> },
    Failed(String),
    Left,
}

/// The length of every message. It has room for two numbers for each rank, or for an NCCL id.
pub fn message_bytes(size: usize) -> usize {
    TEXT_BYTES + 256 + 2 * size * size_of::<u64>()
}

pub struct Ranks {
    pub own: usize,
    pub size: usize,
    pub timeout: Duration,
    rounds: u64,
    /// Or why the group has ended.
    transport: Result<Box<dyn Transport>>,
}

impl Ranks {
    pub fn new(transport: Box<dyn Transport>, own: usize, size: usize) -> Self {
        Self { own, size, timeout: DEFAULT_TIMEOUT, rounds: 0, transport: Ok(transport) }
    }

    /// Gives every rank's numbers, if all have succeeded in the same call, whose closure has the same digest.
    pub fn agree(
        &mut self,
        call: &dyn Display,
        digest: Option<u64>,
        outcome: Result<Vec<usize>>,
    ) -> Result<Vec<Vec<usize>>> {
        let failed =
            |rank, error: &dyn Display| Error::OnRank { rank, problem: format!("failed: {error}") };
        if self.size == 1 {
            return outcome.map(|numbers| vec![numbers]).map_err(|error| failed(0, &error));
        }
        let own = match outcome.clone() {
            Ok(numbers) => Message::Ready { call: shortened(call.to_string()), digest, numbers },
            Err(error) => Message::Failed(shortened(error.to_string())),
        };
        let heard = self.tell(&own, self.timeout);
        // This rank's own error may be a panic that no other call will report.
        outcome.map_err(|error| failed(self.own, &error))?;
        let (mut calls, mut digests, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, message) in heard?.into_iter().enumerate() {
            match message {
                Message::Ready { call, digest, numbers } => {
                    (calls.push(call), digests.push(digest), all.push(numbers))
                }
                Message::Failed(error) => return Err(failed(rank, &error)),
                Message::Left => unreachable!("that has ended the group"),
            };
        }
        if let Some((rank, usual)) = odd_one_out(&calls) {
            let problem =
                format!("called {}, but rank {usual} called {}", calls[rank], calls[usual]);
            return Err(Error::OnRank { rank, problem });
        }
        if let Some((rank, usual)) = odd_one_out(&digests) {
            let problem = format!(
                "called {}, with other captured values or code than rank {usual}",
                calls[rank]
            );
            return Err(Error::OnRank { rank, problem });
        }
        Ok(all)
    }

    /// Makes sure that no rank has given up on what came before. Any error ends the group.
    pub fn confirm(&mut self) -> Result<()> {
        if self.size == 1 {
            return Ok(());
        }
        let own = Message::Ready { call: String::new(), digest: None, numbers: Vec::new() };
        self.tell(&own, self.timeout.max(GRACE)).map(drop)
    }

    /// Ends the group, and tells the other ranks.
    pub fn leave(&mut self) {
        let notice = self.encode(&Message::Left, ANY_ROUND);
        if let Ok(transport) = &mut self.transport {
            transport.leave(&notice);
            self.transport = Err(has_left(self.own));
        }
    }

    fn tell(&mut self, own: &Message, timeout: Duration) -> Result<Vec<Message>> {
        self.rounds += 1;
        let (own, round) = (self.encode(own, self.rounds), self.rounds);
        self.through(|transport, _| {
            let all = transport.all_gather(&own, timeout)?;
            let all: Vec<_> =
                all.chunks(own.len()).map(|bytes| decode(bytes, round)).collect::<Result<_>>()?;
            let Some(rank) = all.iter().position(|message| matches!(message, Message::Left)) else {
                return Ok(all);
            };
            // The second round of `Transport::leave`.
            let _ = transport.all_gather(&own, GRACE);
            Err(has_left(rank))
        })
    }

    /// Uses the transport, whose failure ends the group.
    pub fn through<R>(
        &mut self,
        work: impl FnOnce(&mut dyn Transport, Duration) -> Result<R>,
    ) -> Result<R> {
        let transport = self.transport.as_deref_mut().map_err(|ended| ended.clone())?;
        work(transport, self.timeout).inspect_err(|error| self.transport = Err(error.clone()))
    }

    /// It ends in a checksum that depends on the round.
    fn encode(&self, message: &Message, round: u64) -> Vec<u8> {
        let (mut bytes, len) =
            (message.serialize_bin(), message_bytes(self.size) - size_of::<u64>());
        assert!(bytes.len() <= len);
        bytes.resize(len, 0);
        bytes.extend(xxh3_64_with_seed(&bytes, round).to_le_bytes());
        bytes
    }
}

/// As NCCL gives up on one rank, it passes on whatever its buffers held: an old message, or any bytes.
fn decode(bytes: &[u8], round: u64) -> Result<Message> {
    let is_whole = |(body, sum): &(&[u8], &[u8; 8])| {
        [round, ANY_ROUND].iter().any(|&seed| xxh3_64_with_seed(body, seed).to_le_bytes() == **sum)
    };
    let whole = bytes.split_last_chunk().filter(is_whole);
    whole.and_then(|(body, _)| Message::deserialize_bin(body).ok()).ok_or_else(|| {
        Error::group("another rank has given up on this call, or runs another version of Warpsmith")
    })
}

impl Drop for Ranks {
    fn drop(&mut self) {
        self.leave();
    }
}

fn has_left(rank: usize) -> Error {
    Error::OnRank { rank, problem: "has left the group".into() }
}

/// The first rank whose value is not that of most, and the first of those.
fn odd_one_out<T: PartialEq>(values: &[T]) -> Option<(usize, usize)> {
    if values.iter().all(|value| *value == values[0]) {
        return None;
    }
    let count = |rank: usize| values.iter().filter(|&value| *value == values[rank]).count();
    let usual = (0..values.len()).min_by_key(|&rank| Reverse(count(rank)))?;
    Some((values.iter().position(|value| *value != values[usual])?, usual))
}

/// Texts that differ still do.
fn shortened(text: String) -> String {
    if text.len() <= TEXT_BYTES {
        return text;
    }
    format!("{}... ({:x})", &text[..text.floor_char_boundary(TEXT_BYTES)], xxh3_64(text.as_bytes()))
}
