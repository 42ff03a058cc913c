//! How one run of a function ends.

use std::cell::{Cell, RefCell};
use std::{fmt, panic};

use warpsmith::{Device, Error, Grid, Result};

use crate::Batch;
use crate::inputs::Inputs;
use crate::trace::Trace;

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Returned(Box<Trace>),
    Panicked { message: String, file: String, line: u32 },
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Outcome>> = const { RefCell::new(None) };
}

impl Outcome {
    /// Whether a kernel may end as `found` where the host ends as this.
    pub fn allows(&self, found: &Outcome) -> bool {
        match (self, found) {
            // The host names a line of std, and a kernel the line that called it.
            (Self::Panicked { message, file, .. }, Self::Panicked { message: found, .. })
                if file.contains("/library/core/") =>
            {
                message == found
            }
            _ => self == found,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(trace) => write!(f, "recorded {:x?}", trace.words()),
            Self::Panicked { message, file, line } => {
                write!(f, "panicked at {file}:{line}: {message}")
            }
        }
    }
}

/// Only a panic hook is told the line.
pub fn catch_host_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| match (CATCHING.get(), info.location()) {
        (true, Some(location)) => CAUGHT.set(Some(Outcome::Panicked {
            message: info.payload_as_str().unwrap_or_default().into(),
            file: location.file().into(),
            line: location.line(),
        })),
        _ => usual(info),
    }));
}

pub fn on_host(batch: &Batch, function: usize, [a, b]: &[Inputs; 2]) -> Outcome {
    CATCHING.set(true);
    let returned = panic::catch_unwind(|| {
        let mut trace = Box::default();
        (batch.on_host)(function, a, b, &mut trace);
        Outcome::Returned(trace)
    });
    CATCHING.set(false);
    returned.unwrap_or_else(|_| CAUGHT.take().expect("the hook saw the panic"))
}

/// Runs all of `inputs` in one launch. If any panics, that is the outcome of each.
pub fn together(
    batch: &Batch,
    function: usize,
    device: &Device,
    inputs: &[[Inputs; 2]],
) -> Result<Vec<Outcome>> {
    let mut traces = device.upload(&vec![Trace::default(); inputs.len()])?;
    (batch.on_device)(function, &device.upload(inputs)?, &mut traces)
        .launch(device, Grid::each())?;
    match traces.to_vec() {
        Err(Error::Panic(panic)) => {
            let (message, file, line) =
                (panic.message, panic.location.file.into(), panic.location.line);
            Ok(vec![Outcome::Panicked { message, file, line }; inputs.len()])
        }
        traces => Ok(traces?.into_iter().map(Box::new).map(Outcome::Returned).collect()),
    }
}
