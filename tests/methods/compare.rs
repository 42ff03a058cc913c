//! Evaluates a probe on the host and in a kernel, and compares the two.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use itertools::Itertools;
use warpsmith::Error;
use warpsmith::prelude::*;

use crate::observe::Observed;
use crate::probe::{Case, Probe, Rows};

/// A panic ends its launch, so each one costs a launch: this many are tried per row and message.
const PANICS_TRIED: usize = 12;

/// The values to try for each operand of a row.
#[derive(Clone)]
pub struct Operands<T> {
    pub value: Vec<T>,
    pub rhs: Vec<T>,
    pub addend: Vec<T>,
    pub n: Vec<u32>,
}

impl<T: Copy> Operands<T> {
    fn cases(&self, row: u32) -> impl Iterator<Item = Case<T>> {
        itertools::iproduct!(&self.value, &self.rhs, &self.addend, &self.n)
            .map(move |(&value, &rhs, &addend, &n)| Case { row, value, rhs, addend, n })
    }
}

#[kernel]
fn evaluate<T: DeviceData, P: Probe<T>>(cases: &[Case<T>], results: &mut [Observed]) {
    let i = thread::global_id();
    if i < cases.len() {
        results[i] = P::evaluate(cases[i].row, cases[i]);
    }
}

/// Every row must give exactly the host's result or panic message.
pub fn compare<T: DeviceData + Debug, P: Probe<T> + Rows>(operands: Operands<T>) {
    compare_with::<T, P>(|_| operands.clone(), |_, host, kernel| host == kernel);
}

/// As `compare`, but a row's text chooses its operands and what counts as agreement.
pub fn compare_with<T: DeviceData + Debug, P: Probe<T> + Rows>(
    operands: impl Fn(&str) -> Operands<T>,
    agree: impl Fn(&str, Observed, Observed) -> bool,
) {
    // `stringify!` spaces a row that a macro has put together in its own way.
    let respace =
        |row: &str| row.split_whitespace().join(" ").replace(" (", "(").replace(". ", ".");
    let rows: Vec<String> = P::rows().into_iter().map(respace).collect();
    let (mut cases, mut expected) = (Vec::new(), Vec::new());
    let mut panics = BTreeMap::<_, Vec<_>>::new();
    for (row, text) in (0..).zip(&rows) {
        let before = cases.len();
        for case in operands(text).cases(row) {
            match catch_message(|| P::evaluate(row, case)) {
                Ok(result) => {
                    cases.push(case);
                    expected.push(result);
                }
                Err(message) => panics.entry((row, message)).or_default().push(case),
            }
        }
        assert!(cases.len() > before, "`{text}` never returns");
    }

    let dev = Device::auto().unwrap();
    let run = |cases: &[Case<T>]| {
        let mut results = dev.zeros::<Observed>(cases.len())?;
        evaluate::<T, P>(&dev.upload(cases)?, &mut results).launch(&dev, Grid::each())?;
        results.to_vec()
    };

    let mut faults = BTreeMap::new();
    for ((case, host), kernel) in cases.iter().zip(expected).zip(run(&cases).unwrap()) {
        if host != kernel && !agree(&rows[case.row as usize], host, kernel) {
            faults.insert(case.row, format!("{case:?}: host {host:x?}, kernel {kernel:x?}"));
        }
    }
    for ((row, message), cases) in panics {
        for case in cases.iter().step_by(cases.len().div_ceil(PANICS_TRIED)) {
            let outcome = run(&[*case]);
            if !matches!(&outcome, Err(Error::Panic(panic))
                if panic.message == message && holds_rows(panic.location.file))
            {
                faults.insert(row, format!("{case:?}: host {message:?}, kernel {outcome:x?}"));
            }
        }
    }

    let describe = |(row, fault)| format!("`{}` on {fault}", rows[row as usize]);
    let faults: Vec<_> = faults.into_iter().map(describe).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// A panic must name the call, not a twin's own body.
fn holds_rows(file: &str) -> bool {
    file.starts_with("tests") || file.ends_with("_tables.rs")
}

/// Runs `f`, without printing its panic.
fn catch_message<R>(f: impl FnOnce() -> R) -> Result<R, String> {
    thread_local!(static EXPECTED: Cell<bool> = const { Cell::new(false) });
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !EXPECTED.get() {
                report(info);
            }
        }));
    });

    EXPECTED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    EXPECTED.set(false);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast::<&str>().unwrap().to_string(),
    })
}
