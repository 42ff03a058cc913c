//! Machines with libraries that are missing, old or faulty.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use warpsmith::{Diagnosis, Result};

use crate::support::in_process;

pub fn state(diagnosis: &Diagnosis, name: &str) -> Result<String> {
    diagnosis.pieces.iter().find(|piece| piece.name == name).unwrap().state.clone()
}

/// Runs `body` in a process whose variables are these, after `set_up` has filled a folder for which
/// `@` stands in them.
pub fn on_machine(variables: &[(&str, &str)], set_up: impl FnOnce(&TempDir), body: impl FnOnce()) {
    if crate::support::is_child() {
        return body();
    }
    let folder = TempDir::new().unwrap();
    set_up(&folder);
    let values =
        variables.iter().map(|(_, value)| value.replace('@', folder.path().to_str().unwrap()));
    let values: Vec<_> = values.collect();
    let variables: Vec<_> =
        variables.iter().zip(&values).map(|((name, _), value)| (*name, &**value)).collect();
    in_process(&variables, || ());
}

pub fn mock_library(folder: &TempDir, path: &str, source: &str) {
    mock_library_with(folder, path, source, &[]);
}

pub fn mock_library_with(folder: &TempDir, path: &str, source: &str, options: &[&str]) {
    fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
    fs::write(folder.path().join("mock.cpp"), format!("extern \"C\" {{\n{source}\n}}")).unwrap();
    let arguments = [&["-shared", "-fPIC", "-nostdlib", "mock.cpp", "-o", path], options].concat();
    assert!(Command::new("c++").args(arguments).current_dir(folder).status().unwrap().success());
}

/// An NVRTC that gives this version, and whose other functions all fail.
pub fn mock_nvrtc(folder: &TempDir, path: &str, (major, minor): (u32, u32)) {
    let mut source =
        format!("int nvrtcVersion(int* a, int* b) {{ *a = {major}; *b = {minor}; return 0; }}");
    let outputs =
        ["ProgramLog", "PTX", "CUBIN"].map(|name| [format!("Get{name}"), format!("Get{name}Size")]);
    let verbs = ["Create", "Compile", "Destroy"].map(|verb| format!("{verb}Program"));
    source.extend(
        outputs
            .as_flattened()
            .iter()
            .chain(&verbs)
            .map(|name| format!("int nvrtc{name}() {{ return 1; }}")),
    );
    mock_library(folder, path, &source);
}

/// A driver with one GPU, and only the functions that lead up to the check of its version. `started`
/// is what `cuInit` returns, in C++ that may use the number of the `call`.
pub fn mock_driver(folder: &TempDir, version: u32, started: &str) {
    let source = format!(
        "int cuInit() {{ static int calls; int call = calls++; return {started}; }}
         int cuDeviceGetCount(int* count) {{ *count = 1; return 0; }}
         int cuDeviceGet() {{ return 101; }}
         int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}
         int cuGetErrorString(int, const char** text) {{ *text = \"mismatch\"; return 0; }}"
    );
    mock_library(folder, "libcuda.so", &source);
}

pub const MOCK_DRIVER: [(&str, &str); 3] =
    [("LD_LIBRARY_PATH", "@"), ("WARPSMITH_DEVICE", ""), ("WARPSMITH_CHECK", "")];
