//! Marks on memory that lost work should have written.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use super::caller::Witness;
use super::failure::Loss;
use super::lock;
use crate::backend::Address;
use crate::host::interop::ForeignBlock;
use crate::host::memory::lineage::Lineage;

/// Past this many, a new mark takes over the oldest one's bytes.
const MOST_MARKS: usize = 16;
/// Past this many, a mark that is overwritten in its middle stays whole.
const MOST_PIECES: usize = 1 << 10;

/// What is known of one allocation. It goes with the memory from device to device.
#[derive(Default)]
pub struct Allocation {
    /// The transaction whose result this is, or zero if the user made it.
    pub maker: AtomicU64,
    /// How many loans of it are under way.
    pub loans: AtomicUsize,
    /// It belongs to no device, so any device's report counts.
    is_foreign: bool,
    bytes: usize,
    /// Its memory until it is freed, if that is from another program's allocator.
    block: Option<Mutex<Option<ForeignBlock>>>,
    /// None until an array's gradient may depend on it.
    lineage: Mutex<Option<Lineage>>,
    /// Spares most launches that lock.
    has_lineage: AtomicBool,
    /// Where a journal may have its last write.
    pub(super) last_entry: AtomicUsize,
    is_marked: AtomicBool,
    marks: Mutex<Vec<Mark>>,
}

struct Mark {
    bytes: Range<Address>,
    poison: Poison,
}

#[derive(Clone)]
pub enum Poison {
    /// The bytes hold values, perhaps the wrong ones. A report of the loss ends this.
    Stale(Arc<Loss>),
    /// A result that holds no values, until it is overwritten. Without a loss, it awaits a replay.
    Unwritten(Option<Arc<Loss>>),
}

impl Poison {
    pub fn is_unwritten(&self) -> bool {
        matches!(self, Self::Unwritten(_))
    }

    pub fn loss(&self) -> Option<&Arc<Loss>> {
        match self {
            Self::Stale(loss) => Some(loss),
            Self::Unwritten(loss) => loss.as_ref(),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|poison| poison.loss().map(Arc::as_ptr));
        ours == theirs && self.is_unwritten() == other.is_unwritten()
    }
}

impl Allocation {
    pub fn new(bytes: usize) -> Arc<Self> {
        Arc::new(Self { bytes, ..Self::default() })
    }

    pub fn in_block(block: ForeignBlock, bytes: usize) -> Arc<Self> {
        Arc::new(Self { bytes, block: Some(Mutex::new(Some(block))), ..Self::default() })
    }

    pub fn is_in_block(&self) -> bool {
        self.block.is_some()
    }

    pub fn take_block(&self) -> Option<ForeignBlock> {
        lock(self.block.as_ref()?).take()
    }

    /// Stands for all the memory that others have allocated, which is known only by its address.
    pub fn foreign() -> Arc<Self> {
        static ALL: LazyLock<Arc<Allocation>> =
            LazyLock::new(|| Arc::new(Allocation { is_foreign: true, ..Allocation::default() }));
        Arc::clone(&ALL)
    }

    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn with_lineage<R>(&self, change: impl FnOnce(&mut Option<Lineage>) -> R) -> R {
        let mut lineage = lock(&self.lineage);
        let result = change(&mut lineage);
        self.has_lineage.store(lineage.is_some(), Relaxed);
        result
    }

    pub fn has_lineage(&self) -> bool {
        self.has_lineage.load(Relaxed)
    }

    #[inline]
    pub fn is_marked(&self) -> bool {
        self.is_marked.load(Relaxed)
    }

    fn change<R>(&self, change: impl FnOnce(&mut Vec<Mark>) -> R) -> R {
        let mut marks = lock(&self.marks);
        let result = change(&mut marks);
        self.is_marked.store(!marks.is_empty(), Relaxed);
        result
    }

    /// One mark spans all that one loss has poisoned.
    pub fn poison(&self, mut bytes: Range<Address>, poison: Poison) {
        self.change(|marks| {
            let is_alike = |mark: &Mark| mark.poison.is_unwritten() == poison.is_unwritten();
            let same = marks.iter().position(|mark| mark.poison.is_same(&poison));
            let oldest = marks.iter().position(is_alike).filter(|_| marks.len() >= MOST_MARKS);
            if let Some(old) = same.or(oldest).map(|at| marks.remove(at).bytes) {
                bytes = old.start.min(bytes.start)..old.end.max(bytes.end);
            }
            marks.push(Mark { bytes, poison });
        });
    }

    /// The poison in these bytes that the reader has not been told of.
    ///
    /// A mark goes once its writer has been told, or a reader who has been told uses its bytes. A
    /// borrower's report does not speak for the owner.
    pub fn inspect(&self, bytes: &Range<Address>, reader: Witness) -> Vec<Poison> {
        let (mut found, is_owner) = (Vec::new(), self.loans.load(Relaxed) == 0);
        let has_told = |loss: &Loss, caller| {
            loss.has_told(|told| {
                told.caller == caller && (self.is_foreign || told.queue == reader.queue)
            })
        };
        self.change(|marks| {
            marks.retain(|mark| match &mark.poison {
                Poison::Stale(loss) if has_told(loss, loss.caller) => false,
                _ if !overlap(&mark.bytes, bytes) => true,
                Poison::Stale(loss) if has_told(loss, reader.caller) => !is_owner,
                poison => {
                    found.push(poison.clone());
                    true
                }
            });
        });
        found
    }

    /// Notes that the bytes are overwritten, and says whether any were unwritten.
    pub fn overwrite(&self, bytes: &Range<Address>) -> bool {
        self.change(|marks| {
            let (mut was_unwritten, may_split) = (false, marks.len() < MOST_PIECES);
            let hit = Vec::from_iter(marks.extract_if(.., |mark| overlap(&mark.bytes, bytes)));
            for Mark { bytes: marked, poison } in hit {
                was_unwritten |= poison.is_unwritten();
                let mut rest = vec![marked.start..bytes.start, bytes.end..marked.end];
                rest.retain(|piece| !piece.is_empty());
                if rest.len() == 2 && !may_split {
                    rest = vec![marked];
                }
                marks.extend(rest.into_iter().map(|bytes| Mark { bytes, poison: poison.clone() }));
            }
            was_unwritten
        })
    }
}

pub fn overlap(a: &Range<Address>, b: &Range<Address>) -> bool {
    a.start < b.end && b.start < a.end
}
