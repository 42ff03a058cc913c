//! Helpers for all of these tests.

use std::process::Command;
use std::{env, thread};

use warpsmith::Result;
use warpsmith::cudarc::driver::sys;
use warpsmith::prelude::*;

pub use crate::outcomes::{assert_error, take_panic};

pub fn device() -> Device {
    Device::auto().unwrap()
}

/// What the pool of a GPU's buffers holds, in use or idle.
pub fn pool_bytes(dev: &Device) -> u64 {
    let mut pool: sys::CUmemoryPool = std::ptr::null_mut();
    let (probe, mut reserved) = (dev.zeros::<u8>(1).unwrap(), 0u64);
    let handle = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
    let wanted = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT;
    // SAFETY: the buffer is live, and the attributes are a pool and a `u64`.
    unsafe {
        sys::cuPointerGetAttribute((&raw mut pool).cast(), handle, probe.address())
            .result()
            .unwrap();
        sys::cuMemPoolGetAttribute(pool, wanted, (&raw mut reserved).cast()).result().unwrap();
    }
    reserved
}

/// What `work` gives on a thread of its own.
pub fn on_another_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

/// Keeps a GPU busy for a millisecond or so, during which the host cannot know what later work does.
pub fn delay(dev: &Device) -> Result<()> {
    #[kernel]
    fn churn(state: &mut [u32], laps: u32) {
        state[0] = (0..laps).fold(state[0], |x, lap| x.wrapping_mul(x) ^ lap);
    }
    churn(&mut dev.zeros(1)?, if dev.is_gpu() { 200_000 } else { 1 }).launch(dev, Grid::new(1, 1))
}

const MARK: &str = "WARPSMITH_TEST_CHILD";

/// Whether this is the second process of [`in_process`].
pub fn is_child() -> bool {
    env::var_os(MARK).is_some()
}

/// Runs the calling test again in a process with these variables, where `body` runs and this gives
/// `None`. In the first process it gives what the second printed.
pub fn in_process(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<String> {
    if is_child() {
        body();
        return None;
    }
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture", "--include-ignored"])
        .env(MARK, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
    Some(printed)
}

/// Makes a script that runs `c++` with `arguments` first, after noting the call in `calls`.
pub fn wrapped_compiler(folder: &tempfile::TempDir, arguments: &str) -> String {
    use std::os::unix::fs::PermissionsExt;
    let path = folder.path().join("compiler");
    let note = r#"[ "$1" = --version ] || echo >> "${0%/*}/calls""#;
    let script = format!("#!/bin/sh\n{note}\nexec c++ {arguments} \"$@\"\n");
    std::fs::write(&path, script).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn launch_on_cpu() -> Result<()> {
    let dev = Device::cpu()?;
    increment(&mut dev.zeros(1)?).launch(&dev, 1)
}

#[kernel]
pub fn increment(x: &mut [u32]) {
    let i = thread::global_id();
    if i < x.len() {
        x[i] += 1;
    }
}

pub const POKE_LINE: u32 = line!() + 3;
#[kernel]
pub fn poke(x: &mut [u32], index: usize) {
    x[index] = 7;
}
