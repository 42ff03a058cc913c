//! What a failed call or kernel reports. `tiles` and `group` use these too.

use warpsmith::{Device, Error, Panic, Result};

/// Asserts that `result` is an error whose message has each of `parts`.
#[track_caller]
pub fn assert_error<T>(result: Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

/// The panic that the device has to report.
#[track_caller]
pub fn take_panic(dev: &Device) -> Panic {
    match dev.sync() {
        Err(Error::Panic(panic)) => *panic,
        other => panic!("expected a kernel's panic, but got {other:?}"),
    }
}
