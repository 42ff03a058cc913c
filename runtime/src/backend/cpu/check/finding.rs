//! What the checker has found, and how it is reported.

use std::fmt::Write;

use super::BLOCKS_AT_ONCE;
use super::lines::rust_lines;
use super::order::{Distance, ThreadId};
use super::shadow::{Access, Kind};
use crate::backend::cpu::fault::{Fault, deadlock};
use crate::backend::cpu::grid::Run;
use crate::error::Index;

/// Of a longer chain of calls, the middle is left out, so that a report fits in a panic's record.
const MAX_CALLS: usize = 6;

pub enum Finding {
    Race {
        in_shared: bool,
        earlier: Access,
        later: Access,
    },
    /// An access to what an asynchronous copy still writes or reads.
    InFlight {
        copy: Access,
        later: Access,
    },
    Unwritten(Access),
    /// A thread of each running block, and the code at which it polls.
    Deadlock(Vec<(ThreadId, u32)>),
    TooLarge {
        limit_mib: usize,
    },
}

impl Finding {
    pub fn explain(&self, run: &Run<'_>) -> Fault {
        let describe =
            |access: &Access| (access.stamp.thread, access.kind.verb(), access.stamp.code);
        let (mut text, accesses, advice) = match self {
            Self::Race { in_shared, earlier, later } => (
                format!("data race in {} memory", if *in_shared { "shared" } else { "global" }),
                vec![describe(later), describe(earlier)],
                match later.stamp.thread.distance(earlier.stamp.thread) {
                    Distance::OtherBlock => "no release and acquire orders the two",
                    Distance::SameBlock => {
                        "no `block::sync`, or release and acquire, orders the two"
                    }
                    _ => {
                        "no `warp::sync` or `block::sync` orders the two; shuffles and votes do not"
                    }
                },
            ),
            Self::InFlight { copy, later } => {
                let (fault, verb, advice) = match copy.kind {
                    Kind::Write => (
                        "shared memory is used before its copy has arrived",
                        "copies to it",
                        "the thread that copies must call `shared::wait_for_copies` first",
                    ),
                    _ => (
                        "a tile is overwritten while it is in use",
                        "stores it",
                        "the thread that stores must call `tile::wait_for_stores` first",
                    ),
                };
                (
                    fault.to_owned(),
                    vec![describe(later), (copy.stamp.thread, verb, copy.stamp.code)],
                    advice,
                )
            }
            Self::Unwritten(access) => (
                "read of unwritten shared memory".to_owned(),
                vec![describe(access)],
                "shared memory starts with unspecified contents in each block",
            ),
            Self::Deadlock(pollers) => {
                let accesses = pollers.iter().map(|&(thread, code)| (thread, "waits", code));
                (deadlock(BLOCKS_AT_ONCE), accesses.collect(), "")
            }
            Self::TooLarge { limit_mib } => {
                let text = format!(
                    "this launch is too large for the checking mode, which has {limit_mib} MiB to \
                     remember accesses in, and counts up to {} barriers and fences in a block; \
                     check a smaller input, or raise WARPSMITH_CHECK_MIB",
                    u32::MAX
                );
                (text, Vec::new(), "")
            }
        };
        let mut sites = Vec::new();
        for &(thread, verb, code) in &accesses {
            let (block, thread) = indices(run, thread);
            let _ = write!(text, "\n  block {}, thread {} {verb} ", Index(block), Index(thread));
            sites.push(write_lines(&mut text, run, code));
        }
        if !advice.is_empty() {
            let _ = write!(text, "\n  {advice}");
        }
        let (block, thread) =
            indices(run, accesses.first().map_or(ThreadId::default(), |access| access.0));
        Fault { block, thread, site: sites.first().copied().flatten(), text }
    }
}

fn indices(run: &Run<'_>, thread: ThreadId) -> ([u32; 3], [u32; 3]) {
    (run.block_index(thread.block().into()), run.thread_index(thread.rank()))
}

/// Gives a site on the innermost of the lines that has one.
fn write_lines(text: &mut String, run: &Run<'_>, code: u32) -> Option<u32> {
    let lines = match rust_lines(&run.compiled.checked_library, code) {
        Ok(lines) if !lines.is_empty() => lines,
        Ok(_) => {
            *text += "at a line that the C++ compiler has lost";
            return None;
        }
        Err(error) => {
            let _ = write!(text, "at a line that `addr2line` of binutils failed to find ({error})");
            return None;
        }
    };
    let mut names: Vec<_> =
        lines.iter().map(|line| format!("{}:{}", line.file, line.number)).collect();
    names.dedup();
    if names.len() > MAX_CALLS {
        names.splice(MAX_CALLS / 2..=names.len() - MAX_CALLS / 2, ["...".to_owned()]);
    }
    let _ = write!(text, "at {}", names.join("\n    called from "));
    lines.iter().find_map(|line| run.program.site_on(&line.file, line.number))
}

impl Kind {
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::AtomicRead | Self::AtomicWrite => "makes an atomic access",
        }
    }
}
