//! Chooses between a plan with more scratch, which is quicker, and one with less.

use crate::{Device, Error, Result};

/// The most scratch that a sort takes only to be quicker.
pub fn affordable_bytes(dev: &Device) -> usize {
    dev.memory_limit() / 4
}

/// Calls `sort` with a plan whose scratch is `generous`, if there is one and its scratch is free, and
/// otherwise with the `lean` one. `sort` must allocate before it launches, and then say so.
pub fn run_plan_that_fits<P>(
    dev: &Device,
    generous: Option<P>,
    lean: P,
    mut sort: impl FnMut(&P, &mut HasScratch) -> Result<()>,
) -> Result<()> {
    let mut attempt = |plan: &P, has_scratch: &mut HasScratch| {
        dev.run_prepared(|| {
            *has_scratch = HasScratch(false);
            sort(plan, has_scratch)
        })
    };
    let has_scratch = &mut HasScratch(false);
    match generous.map(|plan| attempt(&plan, has_scratch)) {
        Some(Err(Error::OutOfMemory { .. })) if !has_scratch.0 => attempt(&lean, has_scratch),
        Some(done) => done,
        None => attempt(&lean, has_scratch),
    }
}

/// Once it is true, the sort may have moved keys, and cannot start again.
pub struct HasScratch(pub bool);
