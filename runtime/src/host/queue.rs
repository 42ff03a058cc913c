//! Orders the launches of all host threads, and tells each thread of a panic that cost it work.
//!
//! A kernel does not know which launch it is. So whenever the launching thread changes, the queue
//! gets a checkpoint for the thread before. After a panic, the threads that lost work are those
//! whose checkpoint comes after it, and the one that launched last.

use std::collections::HashMap;
use std::io::{self, Write};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use super::reports::{CHECKPOINTS, Reports};
use crate::backend::status::Binding;
use crate::backend::{Backend, Kernel};
use crate::code::Program;
use crate::error::{Error, Panic, Result};

// Quicker than asking each time.
thread_local!(static ME: ThreadId = thread::current().id());

pub struct Queue {
    backend: Arc<dyn Backend>,
    reports: Reports,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// By the numbers with which they sign their reports.
    programs: Vec<&'static Program>,
    /// The threads that have launched, by their checkpoints.
    launchers: Vec<ThreadId>,
    last_launcher: Option<usize>,
    /// What kernels have printed, and no call has shown yet.
    printed: String,
    /// A panic that no call has returned yet.
    unreported: Option<Box<Panic>>,
    /// The threads that have lost work and do not know it yet.
    owed: HashMap<ThreadId, Arc<Panic>>,
}

impl Queue {
    pub fn new(backend: Arc<dyn Backend>) -> Result<Self> {
        Ok(Self { reports: Reports::new(backend.clone())?, backend, ledger: Mutex::default() })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load(&self, program: &'static Program) -> Result<Box<dyn Kernel>> {
        let mut ledger = self.ledger();
        let known = ledger.programs.iter().position(|&known| std::ptr::eq(known, program));
        let kernel = known.unwrap_or_else(|| {
            ledger.programs.push(program);
            ledger.programs.len() - 1
        });
        drop(ledger);
        self.backend.load(program, Binding { status: self.reports.address, kernel: kernel as u64 })
    }

    /// Calls `launch`, which queues kernels from this queue's `load`, unless they are to be skipped.
    /// No other thread launches meanwhile.
    pub fn submit(&self, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        let (mut ledger, me) = (self.ledger(), ME.with(|&me| me));
        if ledger.launchers.len() == CHECKPOINTS && !ledger.launchers.contains(&me) {
            self.settle(&mut ledger)?;
        }
        if let Some(panic) = &ledger.unreported {
            let panic = Arc::new(Panic::clone(panic));
            ledger.owed.entry(me).or_insert(panic);
        }
        // This launch may rely on one that was skipped, even if the device has since recovered.
        if ledger.owed.contains_key(&me) {
            return Ok(());
        }
        let known = ledger.launchers.iter().position(|&launcher| launcher == me);
        let mine = known.unwrap_or(ledger.launchers.len());
        if let Some(last) = ledger.last_launcher.filter(|&last| last != mine) {
            self.reports.set_checkpoint(last)?;
        }
        ledger.launchers.extend(known.is_none().then_some(me));
        ledger.last_launcher = Some(mine);
        launch()
    }

    /// Prints what finished kernels printed, and returns their panic. It waits for the queue only
    /// if there is either.
    pub fn report(&self) -> Result<()> {
        let mut ledger = self.ledger();
        if self.reports.are_waiting() {
            self.settle(&mut ledger)?;
        }
        let printed = mem::take(&mut ledger.printed);
        let panics = (ledger.owed.remove(&thread::current().id()), ledger.unreported.take());
        // A slow reader of the output must not hold up other threads' launches.
        drop(ledger);
        show(&printed);
        match panics {
            (_, Some(panic)) => Err(Error::Panic(panic)),
            (Some(panic), None) => Err(Error::Skipped(Box::new(Arc::unwrap_or_clone(panic)))),
            (None, None) => Ok(()),
        }
    }

    /// Empties the queue and the status block, and notes who must be told what.
    fn settle(&self, ledger: &mut Ledger) -> Result<()> {
        let (printed, panic) = self.reports.take(&ledger.programs)?;
        ledger.printed += &printed;
        if let Some(panic) = panic {
            let (shared, after_panic) = (Arc::new(panic.clone()), self.reports.checkpoints()?);
            for (index, &launcher) in ledger.launchers.iter().enumerate() {
                if after_panic[index] || ledger.last_launcher == Some(index) {
                    ledger.owed.entry(launcher).or_insert_with(|| shared.clone());
                }
            }
            ledger.unreported = Some(Box::new(panic));
        }
        ledger.launchers.clear();
        ledger.last_launcher = None;
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut ledger = self.ledger();
        if self.backend.wait().is_ok() && self.reports.are_waiting() {
            let _ = self.settle(&mut ledger);
        }
        show(&ledger.printed);
        if let Some(panic) = &ledger.unreported {
            let _ =
                writeln!(io::stderr(), "a device was dropped before it could report that {panic}");
        }
    }
}

/// Output that nobody takes is dropped, where `print!` would panic.
fn show(printed: &str) {
    if !printed.is_empty() {
        let _ = io::stdout().write_all(printed.as_bytes());
    }
}
