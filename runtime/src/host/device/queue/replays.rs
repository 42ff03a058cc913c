//! The kernels in another program's graphs. That program replays them when and where it likes, so they have
//! no place in the queue, and report to a status block of their own.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::failure::Origin;
use super::reports::Reports;
use super::{Queue, Role, lock, show};
use crate::backend::cuda::{Capture, Cuda};
use crate::backend::status::MappedDoorbell;
use crate::backend::{Backend, Kernel, OnceMap};
use crate::code::Program;
use crate::error::{Error, Result};

/// The graphs keep this, even when the device is gone.
pub struct Replays {
    /// By the address of the program.
    kernels: OnceMap<(usize, Role), Arc<dyn Kernel>>,
    reports: Reports,
    doorbell: MappedDoorbell,
    aside: Arc<Cuda>,
    collecting: Mutex<()>,
}

impl Replays {
    fn new(aside: &Arc<Cuda>) -> Result<Self> {
        let doorbell = aside.doorbell()?;
        let (reports, aside) = (Reports::new(aside.clone(), &doorbell)?, Arc::clone(aside));
        Ok(Self { kernels: OnceMap::new(), reports, doorbell, aside, collecting: Mutex::default() })
    }

    fn has_rung(&self) -> bool {
        self.doorbell.rung.load(Relaxed) != 0
    }
}

impl Queue {
    /// A kernel to launch in that capture of `cuda`, which is this queue's back end.
    pub fn load_for_capture(
        &self,
        (cuda, capture): (&Cuda, &Capture),
        program: &'static Program,
        role: Role,
    ) -> Result<&Arc<dyn Kernel>> {
        // In a CUDA graph, children have been seen not to run.
        if program.spawns() {
            return Err(Error::Capture { call: "launch a kernel that spawns" });
        }
        let replays = match self.replays.get() {
            Some(replays) => replays,
            None => {
                let new = Arc::new(Replays::new(&capture.aside)?);
                self.replays.get_or_init(|| new)
            }
        };
        capture.keep(replays.clone());
        replays.kernels.get_or_make((std::ptr::from_ref(program).addr(), role), || {
            Ok(replays
                .aside
                .load_for(cuda, program, replays.reports.binding(program, role))?
                .into())
        })
    }

    pub(super) fn has_news_of_replays(&self) -> bool {
        self.replays.get().is_some_and(|replays| replays.has_rung())
    }

    /// Prints what replays have printed, and gives their panic. Until then, that stops all later ones.
    pub(super) fn check_replays(&self) -> Result<()> {
        let Some(replays) = self.replays.get().filter(|replays| replays.has_rung()) else {
            return Ok(());
        };
        let _alone = lock(&replays.collecting);
        // They can be on any stream.
        replays.aside.wait_for_context()?;
        let (printed, panic) = replays.reports.take(None)?;
        replays.doorbell.rung.store(0, Relaxed);
        show(&printed);
        panic.map_or(Ok(()), |panic| Err(Error::Panic(Box::new(panic))))
    }

    /// For when no call is left to return it.
    pub(super) fn show_replays_panic(&self) {
        if let Err(Error::Panic(panic)) = self.check_replays() {
            Origin::new(*panic).show_if_unreported();
        }
    }
}
