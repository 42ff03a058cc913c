//! Builds a program with the system's C++ compiler, and loads it.

use std::sync::Arc;
use std::{env, fs, io};

use libloading::Library;

use super::Mode;
use super::context::Entry;
use super::cxx::Compiler;
use crate::backend::cache::{self, CacheKey};
use crate::backend::refusal::refusal;
use crate::backend::temporary::TempDir;
use crate::backend::{OnceMap, installed};
use crate::code::Program;
use crate::error::{Error, Result};

/// These turn off the optimisations that C++ allows and Rust's semantics do not.
const SEMANTICS: &str = "-std=c++20 -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno \
                         -fno-finite-loops -fno-exceptions -fno-rtti -fno-threadsafe-statics";
/// Hidden visibility keeps one library's statics apart from another's.
const OUTPUT: &str = "-O1 -w -pipe -shared -fPIC -fvisibility=hidden -fstack-usage -o kernel.so";
const INPUT: &str = "kernel.cpp -nodefaultlibs -lm -lc -lgcc";
/// `check/hooks.h` takes the calls, and the line tables say where they came from.
const CHECKING: &str = "-fsanitize=thread -gdwarf-4 -g1";
/// `control.h` takes the call.
const CHECK_BOOLS: &str = "-fsanitize=bool";

pub const SOURCE_FILE: &str = "kernel.cpp";

pub struct Compiled {
    pub entry: Entry,
    /// Of all the program's kernels, each of which uses its own part.
    pub static_shared_bytes: usize,
    pub shared_bytes_by_kernel: Vec<usize>,
    pub largest_frame: usize,
    /// The sum of all frames, which bounds the stack because kernels do not recurse.
    pub stack_bytes: usize,
    /// The library's file, for its line tables. Empty unless it is checked.
    pub checked_library: Vec<u8>,
    _library: Library,
}

pub fn compile(program: &Program, mode: Mode) -> Result<Arc<Compiled>> {
    static COMPILED: OnceMap<String, Arc<Compiled>> = OnceMap::new();
    let hooks = if mode == Mode::Checked { include_str!("check/hooks.h") } else { "" };
    let source =
        program.source(&[include_str!("cpu.h"), include_str!("../status.h"), hooks].concat());
    COMPILED.get_or_make(source.clone(), || build(program, mode, &source).map(Arc::new)).cloned()
}

fn build(program: &Program, mode: Mode, source: &str) -> Result<Compiled> {
    let compiler = Compiler::get()?;
    let checking = if mode == Mode::Checked { CHECKING } else { "" };
    let bools = if program.may_tear_bool { CHECK_BOOLS } else { "" };
    let options: &[&str] = &[SEMANTICS, checking, bools, OUTPUT, INPUT]
        .into_iter()
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>();
    let (kernel, target) = (program.name, env::consts::ARCH);
    let key = CacheKey { kernel, compiler: &compiler.identity, target, options, source };
    let [library, stack_report] =
        cache::get_or_compile(key, || run(compiler, program, options, source))?;
    let mut compiled = load(&library, &stack_report, program.kernels.len())?;
    if mode == Mode::Checked {
        compiled.checked_library = library;
    }
    Ok(compiled)
}

/// The library, and what `-fstack-usage` wrote.
fn run(
    compiler: &Compiler,
    program: &Program,
    options: &[&str],
    source: &str,
) -> Result<[Vec<u8>; 2]> {
    let folder = TempDir::new().map_err(folder_error)?;
    fs::write(folder.path().join(SOURCE_FILE), source).map_err(folder_error)?;
    let output = compiler.run(options, folder.path())?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        return Err(refusal(program, format!("`{}`", compiler.path.display()), log));
    }
    let library = fs::read(folder.path().join("kernel.so")).map_err(folder_error)?;
    Ok([library, stack_report(folder.path()).map_err(folder_error)?])
}

/// Loads a copy, because a file in the cache could change after it was checked.
fn load(library: &[u8], stack_report: &[u8], kernels: usize) -> Result<Compiled> {
    let folder = TempDir::new().map_err(folder_error)?;
    fs::write(folder.path().join("kernel.so"), library).map_err(folder_error)?;
    let frames = frame_sizes(stack_report);
    // SAFETY: the library was built from our own text, in which `WS_ENTRY` gives the symbols
    // these types. `entry` stays valid because the library is kept with it.
    unsafe {
        let library = Library::new(folder.path().join("kernel.so")).map_err(load_error)?;
        let static_shared_bytes: unsafe extern "C" fn() -> usize =
            *library.get("ws_static_shared_bytes").map_err(load_error)?;
        let shared_bytes_of: unsafe extern "C" fn(usize) -> usize =
            *library.get("ws_shared_bytes_of").map_err(load_error)?;
        Ok(Compiled {
            entry: *library.get("ws_run_thread").map_err(load_error)?,
            static_shared_bytes: static_shared_bytes(),
            shared_bytes_by_kernel: (0..kernels).map(|kernel| shared_bytes_of(kernel)).collect(),
            largest_frame: frames.iter().copied().max().unwrap_or(0),
            stack_bytes: frames.iter().sum(),
            checked_library: Vec::new(),
            _library: library,
        })
    }
}

/// The report has for each function a line of its name, bytes and kind.
fn frame_sizes(stack_report: &[u8]) -> Vec<usize> {
    let bytes = |line: &str| line.rsplit('\t').nth(1)?.parse().ok();
    String::from_utf8_lossy(stack_report).lines().filter_map(bytes).collect()
}

fn stack_report(folder: &std::path::Path) -> io::Result<Vec<u8>> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "su") {
            return fs::read(path);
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
    folder_error(installed::loader_message(&error))
}
