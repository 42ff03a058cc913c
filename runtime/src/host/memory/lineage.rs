//! Which arrays an array was computed from, so that a gradient can refuse to leave that out.
//!
//! It is kept with the allocation, so it follows views, reshapes, copies and all library calls.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use crate::host::device::queue::Access;
use crate::host::memory::Region;
use crate::host::{ArgumentList, DeviceFn, Slice};

impl<T> Slice<T> {
    /// Names what this slice's allocation holds now.
    pub(crate) fn source(&self) -> Source {
        self.region().source()
    }

    /// What the rest of the allocation holds, unless this slice is all of it.
    pub(crate) fn source_of_rest(&self) -> Option<Source> {
        (self.bytes() < self.region().allocation.bytes()).then(|| self.source())
    }

    pub(crate) fn set_lineage(&mut self, lineage: Lineage) {
        self.region().allocation.with_lineage(|own| *own = Some(lineage));
    }

    /// For elements that were made from `other`'s without the device's queue.
    #[cfg(feature = "nccl")]
    pub(crate) fn derive_from(&mut self, other: &Self) {
        derive([(other.region(), Access::Read), (self.region(), Access::Write)].into_iter());
    }

    /// For indices and counts, which have no slope. A part of an allocation keeps the lineage of the rest.
    pub(crate) fn forget_lineage(&mut self) {
        if self.bytes() == self.region().allocation.bytes() {
            self.region().allocation.with_lineage(|own| *own = None);
        }
    }
}

impl Region {
    fn source(&self) -> Source {
        self.allocation.with_lineage(|own| own.get_or_insert_with(|| Lineage::new([])).source())
    }
}

/// A closure's type is opaque, and it shows its captures only by giving them as arguments.
pub fn captured_arrays<Signature>(closure: &impl DeviceFn<Signature>) -> Vec<Source> {
    let mut arguments = ArgumentList::new();
    closure.push(&mut arguments);
    arguments.slices.iter().map(|slice| slice.region.source()).collect()
}

/// Notes that the library computes what it writes from all that it does not wholly overwrite.
pub(in crate::host) fn derive<'r>(uses: impl Iterator<Item = (&'r Region, Access)> + Clone) {
    let uses = uses.filter(|(region, _)| region.bytes > 0 && !region.allocation.is_foreign());
    if !uses.clone().any(|(region, _)| region.allocation.has_lineage()) {
        return;
    }
    let is_read = |(region, access): &(&Region, Access)| {
        *access < Access::Overwrite || region.bytes < region.allocation.bytes()
    };
    let source = |(region, _): (&Region, _)| {
        region.allocation.with_lineage(|own| own.as_ref().map(Lineage::source))
    };
    let sources = Vec::from_iter(uses.clone().filter(is_read).filter_map(source));
    for (region, _) in uses.filter(|&(_, access)| access != Access::Read) {
        let lineage = (!sources.is_empty()).then(|| Lineage::new(sources.clone()));
        region.allocation.with_lineage(|own| *own = lineage);
    }
}

/// An array's own place in the graph of arrays. The graph holds no elements.
pub struct Lineage(Source);

/// Names an array, even once that is dropped.
#[derive(Clone)]
pub struct Source(Arc<Vertex>);

struct Vertex {
    /// Greater than that of each of its sources.
    serial: u64,
    is_dropped: AtomicBool,
    sources: Mutex<Vec<Source>>,
}

impl Lineage {
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let sources = Mutex::new(Vec::from_iter(sources));
        let serial = NEXT.fetch_add(1, Ordering::Relaxed);
        Self(Source(Arc::new(Vertex { serial, is_dropped: AtomicBool::new(false), sources })))
    }

    pub fn source(&self) -> Source {
        self.0.clone()
    }
}

/// Nobody can ask for the gradient of a dropped array, so those among its sources are bypassed. That
/// keeps a loop such as `w = f(&w)` from making an ever longer chain.
impl Drop for Lineage {
    fn drop(&mut self) {
        let Source(vertex) = &self.0;
        if Arc::strong_count(vertex) > 1 {
            let live = self.0.ancestors(|ancestor| ancestor.is_dropped.load(Ordering::Relaxed));
            *vertex.sources() = live;
        }
        vertex.is_dropped.store(true, Ordering::Relaxed);
    }
}

impl Source {
    pub fn is(&self, other: &Self) -> bool {
        self.0.serial == other.0.serial
    }

    /// Whether the other array was computed from this one, in any number of steps.
    pub fn leads_to(&self, other: &Self) -> bool {
        let ancestors = other.ancestors(|ancestor| ancestor.serial > self.0.serial);
        ancestors.iter().any(|ancestor| self.is(ancestor))
    }

    /// The nearest ancestors that are not to be bypassed, once each.
    fn ancestors(&self, is_bypassed: impl Fn(&Vertex) -> bool) -> Vec<Self> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = self.0.sources().clone();
        while let Some(source) = pending.pop() {
            if !seen.insert(source.0.serial) {
                continue;
            }
            if is_bypassed(&source.0) {
                pending.extend_from_slice(&source.0.sources());
            } else {
                found.push(source);
            }
        }
        found
    }
}

impl Vertex {
    fn sources(&self) -> MutexGuard<'_, Vec<Source>> {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A long chain would overflow the stack if each vertex dropped the next.
impl Drop for Vertex {
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut *self.sources());
        while let Some(Source(source)) = pending.pop() {
            if let Some(source) = Arc::into_inner(source) {
                pending.append(&mut source.sources());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// The vertices and edges that an array keeps in memory.
    fn size(lineage: &Lineage) -> usize {
        let size = std::cell::Cell::new(0);
        lineage.0.ancestors(|vertex| {
            size.set(size.get() + 1 + vertex.sources().len());
            true
        });
        size.get()
    }

    #[test]
    fn a_training_loop_keeps_a_graph_that_does_not_grow() {
        for kept in [0, 5] {
            let (data, mut history) = (Lineage::new([]), VecDeque::new());
            let (mut weights, mut momentum) = (Lineage::new([]), Lineage::new([]));
            let mut sizes = Vec::new();
            for _ in 0..1000 {
                let batch = Lineage::new([data.source()]);
                let gradient = Lineage::new([weights.source(), batch.source()]);
                momentum = Lineage::new([momentum.source(), gradient.source()]);
                let next = Lineage::new([weights.source(), momentum.source()]);
                history.push_front(std::mem::replace(&mut weights, next));
                history.truncate(kept);
                sizes.push(size(&weights));
            }
            assert_eq!(sizes[999], sizes[20]);
            assert!(
                data.source().leads_to(&weights.source())
                    && !weights.source().leads_to(&momentum.source())
            );
        }
    }

    #[test]
    fn a_long_history_takes_linear_memory_and_is_dropped_without_recursion() {
        let mut history = vec![Lineage::new([])];
        for step in 0..100_000 {
            history.push(Lineage::new([history[step].source()]));
        }
        let last = history.pop().unwrap();
        assert!(size(&last) <= 200_000 && history[0].source().leads_to(&last.source()));
        history.into_iter().rev().for_each(drop);
    }
}
