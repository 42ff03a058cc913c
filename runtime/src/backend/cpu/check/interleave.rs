//! Runs a checked launch on one thread of the operating system, so that it always goes the same way.

use std::cell::RefCell;

use super::finding::Finding;
use super::order::ThreadId;
use super::{Checker, Launch};
use crate::backend::cpu::block::{Failure, Scheduler};
use crate::backend::cpu::fault::Fault;
use crate::backend::cpu::gang::Gang;
use crate::backend::cpu::grid::Run;
use crate::backend::installed::mebibytes;
use crate::backend::within_limit;
use crate::error::Result;

/// Enough that a block meets neighbours which are ahead of it, and neighbours which are behind.
pub const BLOCKS_AT_ONCE: usize = 4;

const DEFAULT_MIB: usize = 2048;

/// Has a gang running in each of the `workspaces`.
pub fn run(run: &Run<'_>, workspaces: &mut [Vec<u8>]) -> Result<()> {
    let (blocks, limit) = (run.blocks().into(), ThreadId::MAX_BLOCKS.into());
    within_limit(run.program.name, "blocks in the checking mode", blocks, limit)?;
    let limit_mib =
        mebibytes("WARPSMITH_CHECK_MIB", DEFAULT_MIB, "the memory that checking may take")?;
    let launch = RefCell::new(Launch {
        limit_mib,
        has_clusters: run.program.cluster > 1,
        ..Launch::default()
    });
    let checker = |_| Checker::new(&launch, run.threads_per_block());
    let checkers = Vec::from_iter((0..workspaces.len() * run.gang_size()).map(checker));
    let running = workspaces.iter_mut().zip(checkers.chunks(run.gang_size())).filter_map(
        |(memory, checkers)| {
            let mut gang = Gang::new(run, memory, checkers);
            gang.start().then_some(gang)
        },
    );
    let fault = interleave(run, &launch, running.collect());
    // A finding may be the cause of a panic that came after it, so it takes that one's place.
    let finding = launch.borrow_mut().finding.take();
    if let Some(fault) = finding.map(|finding| finding.explain(run)).or(fault) {
        run.claim_panic();
        // SAFETY: the claim is set, and the launch has no other thread.
        unsafe { fault.record(run) };
    }
    Ok(())
}

/// Steps one gang or another until all have finished, or something has gone wrong.
fn interleave(
    run: &Run<'_>,
    launch: &RefCell<Launch>,
    mut running: Vec<Gang<'_>>,
) -> Option<Fault> {
    let mut rng = fastrand::Rng::with_seed(0);
    while !running.is_empty() && launch.borrow().finding.is_none() {
        let turn = rng.usize(..running.len());
        let gang = &mut running[turn];
        // SAFETY: the first failure ends the loop.
        match unsafe { gang.step() } {
            Ok(true) if !gang.start() => drop(running.remove(turn)),
            Ok(_) => {}
            Err((failure, block)) => {
                gang.blocks.iter().filter_map(|block| block.checker).for_each(Checker::settle);
                if let Failure::Stuck(_) = failure {
                    launch.borrow_mut().finding.get_or_insert_with(|| deadlock(&running));
                }
                return Fault::of(failure, run.block_index(block), run);
            }
        }
    }
    None
}

fn deadlock(running: &[Gang<'_>]) -> Finding {
    let mut blocks = Vec::from_iter(running.iter().flat_map(|gang| &gang.blocks));
    blocks.sort_by_key(|block| block.block);
    let poller = |block: &Scheduler<'_>| Some(block.checker?.poller(block.poller?));
    Finding::Deadlock(blocks.into_iter().filter_map(poller).take(BLOCKS_AT_ONCE).collect())
}
