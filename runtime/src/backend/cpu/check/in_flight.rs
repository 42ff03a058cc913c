//! The asynchronous copies into and out of a block's shared memory that nobody has waited for yet.

use std::collections::BTreeMap;
use std::ops::Range;

use super::order::ThreadId;
use super::shadow::{Access, Kind};

#[derive(Default)]
pub struct InFlight {
    /// By their starts, with their ends. They do not overlap.
    writes: BTreeMap<usize, (usize, Access)>,
    reads: Vec<(Range<usize>, Access)>,
}

impl InFlight {
    /// The access has no [`conflict`](Self::conflict).
    pub fn start(&mut self, bytes: Range<usize>, access: Access) {
        match access.kind {
            _ if bytes.is_empty() => {}
            Kind::Write => drop(self.writes.insert(bytes.start, (bytes.end, access))),
            _ => self.reads.push((bytes, access)),
        }
    }

    /// Removes a thread's copies of one kind, and gives their bytes and their code.
    pub fn end(&mut self, thread: ThreadId, kind: Kind) -> Vec<(Range<usize>, u32)> {
        if kind == Kind::Write {
            let own = self.writes.extract_if(.., |_, (_, copy)| copy.stamp.thread == thread);
            own.map(|(start, (end, copy))| (start..end, copy.stamp.code)).collect()
        } else {
            let own = self.reads.extract_if(.., |(_, copy)| copy.stamp.thread == thread);
            own.map(|(bytes, copy)| (bytes, copy.stamp.code)).collect()
        }
    }

    #[inline]
    pub fn conflict(&self, bytes: &Range<usize>, kind: Kind) -> Option<Access> {
        let write = self.writes.range(..bytes.end).next_back();
        let write = write.filter(|(_, (end, _))| *end > bytes.start).map(|(_, (_, copy))| *copy);
        let overlaps =
            |(read, _): &&(Range<usize>, _)| read.start < bytes.end && bytes.start < read.end;
        let writes = matches!(kind, Kind::Write | Kind::AtomicWrite);
        write.or_else(|| self.reads.iter().filter(|_| writes).find(overlaps).map(|read| read.1))
    }
}
