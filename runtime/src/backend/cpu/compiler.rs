//! Builds a program with the system's C++ compiler, and loads it.

use std::ffi::OsString;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{env, fs, io};

use libloading::Library;

use super::context::Entry;
use crate::backend::OnceMap;
use crate::backend::refusal::refusal;
use crate::code::Program;
use crate::error::{Error, Result};

/// Between them, these take away each liberty that C++ has and Rust has not.
const SEMANTICS: &str = "-std=c++20 -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno \
                         -fno-finite-loops -fno-exceptions -fno-rtti -fno-threadsafe-statics";
/// Hidden visibility keeps one library's statics apart from another's.
const OUTPUT: &str = "-O1 -w -pipe -shared -fPIC -fvisibility=hidden -fstack-usage -o kernel.so";
const INPUT: &str = "kernel.cpp -nodefaultlibs -lm -lc -lgcc";

pub struct Compiled {
    pub entry: Entry,
    pub static_shared_bytes: usize,
    pub largest_frame: usize,
    /// The sum of all frames, which bounds the stack because kernels do not recurse.
    pub stack_bytes: usize,
    _library: Library,
}

pub fn compile(program: &Program) -> Result<Arc<Compiled>> {
    static COMPILED: LazyLock<OnceMap<String, Arc<Compiled>>> = LazyLock::new(OnceMap::default);
    let source = program.source(concat!(include_str!("cpu.h"), include_str!("../status.h")));
    COMPILED.get_or_make(source.clone(), || build(program, &source).map(Arc::new))
}

fn build(program: &Program, source: &str) -> Result<Compiled> {
    let folder = tempfile::tempdir().map_err(folder_error)?;
    fs::write(folder.path().join("kernel.cpp"), source).map_err(folder_error)?;

    let compiler = env::var_os("WARPSMITH_CXX").unwrap_or_else(|| OsString::from("c++"));
    let name = format!("`{}`", compiler.display());
    let output = Command::new(&compiler)
        .args([SEMANTICS, OUTPUT, INPUT].into_iter().flat_map(str::split_whitespace))
        .current_dir(&folder)
        .env("LC_ALL", "C")
        .output()
        .map_err(|error| {
            Error::setup(
                format!("the CPU device needs a C++ compiler, but cannot run {name}: {error}"),
                "install g++ 12 or later, or set WARPSMITH_CXX to a compiler's absolute path",
            )
        })?;
    if !output.status.success() {
        return Err(refusal(program, name, String::from_utf8_lossy(&output.stderr).into_owned()));
    }

    let frames = frame_sizes(folder.path()).map_err(folder_error)?;
    // SAFETY: the library was just built from our own text, in which `WS_ENTRY` gives the symbols
    // these types. `entry` stays valid because the library is kept with it.
    unsafe {
        let library = Library::new(folder.path().join("kernel.so")).map_err(load_error)?;
        let static_shared_bytes: unsafe extern "C" fn() -> usize =
            *library.get("ws_static_shared_bytes").map_err(load_error)?;
        Ok(Compiled {
            entry: *library.get("ws_run_thread").map_err(load_error)?,
            static_shared_bytes: static_shared_bytes(),
            largest_frame: frames.iter().copied().max().unwrap_or(0),
            stack_bytes: frames.iter().sum(),
            _library: library,
        })
    }
}

/// Reads what `-fstack-usage` wrote: for each function a line of its name, bytes and kind.
fn frame_sizes(folder: &std::path::Path) -> io::Result<Vec<usize>> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "su") {
            let report = fs::read(path)?;
            let bytes = |line: &str| line.rsplit('\t').nth(1)?.parse().ok();
            return Ok(String::from_utf8_lossy(&report).lines().filter_map(bytes).collect());
        }
    }
    Err(io::Error::other("the compiler left no report of the stack's size"))
}

fn folder_error(error: impl std::fmt::Display) -> Error {
    Error::setup(
        format!("the CPU device cannot build a kernel in {}: {error}", env::temp_dir().display()),
        "set TMPDIR to a folder in which programs may be written and run",
    )
}

fn load_error(error: libloading::Error) -> Error {
    folder_error(std::error::Error::source(&error).unwrap_or(&error))
}
