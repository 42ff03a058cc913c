//! Compares a function on the host with the same function in a kernel.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use warpsmith::Error;
use warpsmith::prelude::*;

use crate::edges::Edges;

/// Makes a test of each function: in a kernel it must do as on the host, for all the edge values of
/// its parameters.
macro_rules! agree {
    ($(fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) -> $result:ty $body:block)*) => {$(
        #[test]
        fn $name() {
            #[warpsmith::device]
            fn subject($($parameter: $ty),*) -> $result $body
            agree!(@nest [$($parameter)*] [$($parameter: $ty,)*] () (), $result);
        }
    )*};
    // The parameters travel as nested pairs.
    (@nest $all:tt [$first:ident: $ty:ty, $($rest:tt)*] $pattern:tt $types:tt, $result:ty) => {
        agree!(@nest $all [$($rest)*] ($first, $pattern) ($ty, $types), $result);
    };
    (@nest [$($parameter:ident)*] [] $pattern:tt $types:tt, $result:ty) => {
        // The byte keeps an input from being empty.
        #[warpsmith::kernel]
        fn each(inputs: &[($types, u8)], outputs: &mut [$result]) {
            let i = thread::global_id();
            if i < inputs.len() {
                let ($pattern, _) = inputs[i];
                outputs[i] = subject($($parameter),*);
            }
        }
        $crate::harness::compare(line!(), |$pattern| subject($($parameter),*), each);
    };
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Panic {
    message: String,
    /// The line and column, if they are to be compared.
    at: Option<(u32, u32)>,
}

type Launcher<I, O> = for<'l> fn(&'l Slice<(I, u8)>, &'l mut Slice<O>) -> Launch<'l>;

/// Results are compared as `Debug` shows them: that tells all numbers apart but NaNs.
pub fn compare<I: Edges + Debug, O: DeviceData + Debug>(
    macro_line: u32,
    host: fn(I) -> O,
    kernel: Launcher<I, O>,
) {
    let device = Device::auto().unwrap();
    let (mut inputs, mut outputs, mut panics) = (Vec::new(), Vec::new(), Vec::new());
    for input in I::edges() {
        match on_host(|| host(input)) {
            Ok(output) => {
                inputs.push((input, 0));
                outputs.push(output);
            }
            Err(panic) => panics.push((input, panic)),
        }
    }
    assert!(!outputs.is_empty(), "the function panics for every input: {panics:?}");
    // Reversed, so that an output that is never written is unlikely to be right.
    let start: Vec<O> = outputs.iter().rev().copied().collect();
    let run = |inputs: &[(I, u8)]| {
        let mut results = device.upload(&start[..inputs.len()])?;
        kernel(&device.upload(inputs)?, &mut results).launch(&device, Grid::each())?;
        results.to_vec()
    };
    for (((input, _), expected), found) in inputs.iter().zip(&outputs).zip(run(&inputs).unwrap()) {
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "for {input:?}");
    }

    // Each panic needs a launch of its own: try every different one, and a sample of the rest.
    let (mut seen, stride) = (HashSet::new(), panics.len() / 100 + 1);
    for (index, (input, mut expected)) in panics.into_iter().enumerate() {
        if !seen.insert(expected.clone()) && index % stride != 0 {
            continue;
        }
        // Rust puts a panic in a macro's own text at the macro's call, and a kernel at the text.
        expected.at = expected.at.filter(|&(line, _)| line != macro_line);
        match run(&[(input, 0)]) {
            Err(Error::Panic(found)) => {
                let at = expected.at.map(|_| (found.location.line, found.location.column));
                assert!(found.location.file.starts_with("tests/"), "{found}");
                assert_eq!(Panic { message: found.message, at }, expected, "for {input:?}");
            }
            other => panic!("for {input:?} the host has {expected:?}, but the kernel {other:?}"),
        }
    }
}

/// Calls `function`, and quietly catches its panic.
fn on_host<O>(function: impl FnOnce() -> O) -> Result<O, Panic> {
    thread_local! {
        static CAUGHT: RefCell<Option<Option<Panic>>> = const { RefCell::new(None) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match caught {
                None => usual(info),
                Some(caught) => {
                    // A panic inside std is the caller's in a kernel.
                    let at = info.location().filter(|at| at.file().starts_with("tests/"));
                    let message = info.payload_as_str().unwrap_or_default().to_owned();
                    *caught = Some(Panic { message, at: at.map(|at| (at.line(), at.column())) });
                }
            });
        }));
    });
    CAUGHT.set(Some(None));
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    let caught = CAUGHT.take().flatten();
    result.map_err(|_| caught.expect("the hook has run"))
}
