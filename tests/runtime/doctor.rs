//! What the doctor and the constructors say about pieces that are missing or of the wrong version.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use warpsmith::prelude::*;
use warpsmith::{Diagnosis, Result, doctor};

use crate::support::{assert_error, device, in_process, launch_on_cpu, wrapped_compiler};

fn state(diagnosis: &Diagnosis, name: &str) -> Result<String> {
    diagnosis.pieces.iter().find(|piece| piece.name == name).unwrap().state.clone()
}

/// Runs `body` in a process whose variables are these, after `set_up` has filled a folder for which
/// `@` stands in them.
fn on_machine(variables: &[(&str, &str)], set_up: impl FnOnce(&TempDir), body: impl FnOnce()) {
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

fn mock_library(folder: &TempDir, path: &str, source: &str) {
    fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
    fs::write(folder.path().join("mock.cpp"), format!("extern \"C\" {{ {source} }}")).unwrap();
    let arguments = ["-shared", "-fPIC", "-nostdlib", "mock.cpp", "-o", path];
    assert!(Command::new("c++").args(arguments).current_dir(folder).status().unwrap().success());
}

/// An NVRTC that gives this version, and whose other functions all fail.
fn mock_nvrtc(folder: &TempDir, path: &str, (major, minor): (u32, u32)) {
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

/// A driver with one GPU, and only the functions that lead up to the check of its version.
fn mock_driver(folder: &TempDir, version: u32, started: u32) {
    let source = format!(
        "int cuInit() {{ return {started}; }}
         int cuDeviceGetCount(int* count) {{ *count = 1; return 0; }}
         int cuDeviceGet() {{ return 101; }}
         int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}
         int cuGetErrorString(int, const char** text) {{ *text = \"mismatch\"; return 0; }}"
    );
    mock_library(folder, "libcuda.so", &source);
}

const MOCK_DRIVER: [(&str, &str); 3] =
    [("LD_LIBRARY_PATH", "@"), ("WARPSMITH_DEVICE", ""), ("WARPSMITH_CHECK", "")];

#[test]
fn a_working_machine_is_healthy() {
    let (diagnosis, dev) = (doctor(), device());
    assert!(diagnosis.is_healthy(), "{diagnosis}");
    for name in ["warpsmith", "warpsmith-macros"] {
        assert!(state(&diagnosis, name).unwrap().starts_with(env!("CARGO_PKG_VERSION")));
    }
    assert!(state(&diagnosis, "C++ compiler").unwrap().contains("(/"));
    let properties = dev.properties();
    assert_eq!((&*properties.name, &properties.limits), (dev.name(), dev.limits()));
    assert_eq!(properties.ordinal.is_some(), dev.is_gpu());
    assert!(diagnosis.to_string().contains(&properties.to_string()), "{diagnosis}");
}

#[test]
fn each_missing_piece_has_its_fix() {
    let variables = [
        ("WARPSMITH_DEVICE", "cpu"),
        ("WARPSMITH_NVRTC", "/no/nvrtc"),
        ("WARPSMITH_CXX", "/no/c++"),
        ("WARPSMITH_CACHE", "/proc/cache"),
    ];
    in_process(&variables, || {
        let diagnosis = doctor();
        assert!(!diagnosis.is_healthy());
        assert_error(state(&diagnosis, "NVRTC"), &["/no/nvrtc", "set WARPSMITH_NVRTC"]);
        assert_error(state(&diagnosis, "C++ compiler"), &["/no/c++", "install g++"]);
        assert_error(state(&diagnosis, "cache"), &["/proc/cache", "set WARPSMITH_CACHE"]);
        assert!(diagnosis.to_string().contains("fix: install g++"));
    });
}

#[test]
fn a_compiler_that_lacks_an_option_is_too_old() {
    let set_up = |folder: &TempDir| drop(wrapped_compiler(folder, "-fno-such-option"));
    on_machine(&[("WARPSMITH_CXX", "@/compiler")], set_up, || {
        assert_error(launch_on_cpu(), &["too old", "-fno-such-option", "install g++ 12"]);
    });
}

#[test]
fn an_old_nvrtc_is_an_error_with_both_versions() {
    let variables = [("WARPSMITH_NVRTC", "@"), ("WARPSMITH_CHECK_TARGETS", "sm_90")];
    on_machine(
        &variables,
        |folder| mock_nvrtc(folder, "libnvrtc.so", (11, 8)),
        || {
            assert_error(launch_on_cpu(), &["libnvrtc.so", "11.8", "13.0", "set WARPSMITH_NVRTC"]);
        },
    );
}

#[test]
fn nvrtc_is_found_in_a_toolkit_past_an_old_one() {
    let variables = [("WARPSMITH_NVRTC", ""), ("CUDA_HOME", "@/old"), ("CUDA_PATH", "@/new")];
    let set_up = |folder: &TempDir| {
        mock_nvrtc(folder, "old/lib64/libnvrtc.so.12", (12, 4));
        mock_nvrtc(folder, "new/lib/libnvrtc.so.13", (13, 77));
    };
    on_machine(&variables, set_up, || {
        let found = state(&doctor(), "NVRTC").unwrap();
        assert!(found.starts_with("13.77") && found.contains("new/lib/libnvrtc.so.13"), "{found}");
    });
}

#[test]
fn nvrtc_is_found_on_the_loaders_path() {
    let variables = ["WARPSMITH_NVRTC", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "LD_LIBRARY_PATH"]
        .map(|name| (name, if name == "LD_LIBRARY_PATH" { "@" } else { "" }));
    on_machine(
        &variables,
        |folder| mock_nvrtc(folder, "libnvrtc.so.13", (13, 77)),
        || {
            let found = state(&doctor(), "NVRTC").unwrap();
            assert!(found.starts_with("13.77 (/"), "{found}");
        },
    );
}

#[test]
fn an_old_driver_is_an_error_with_both_versions_and_no_fall_back() {
    on_machine(
        &MOCK_DRIVER,
        |folder| mock_driver(folder, 12040, 0),
        || {
            let words = ["libcuda.so", "CUDA 12.4", "13.0 is needed", "update the driver"];
            assert_error(Device::auto(), &words);
            assert_error(state(&doctor(), "driver"), &words);
        },
    );
}

#[test]
fn an_nvrtc_newer_than_the_driver_is_an_error_with_both_versions() {
    let set_up = |folder: &TempDir| {
        mock_driver(folder, 13010, 0);
        mock_nvrtc(folder, "libnvrtc.so", (14, 2));
    };
    on_machine(&[&MOCK_DRIVER[..], &[("WARPSMITH_NVRTC", "@")]].concat(), set_up, || {
        let words = ["14.2", "supports only CUDA 13.1", "update the driver"];
        assert_error(Device::auto(), &words);
        assert_error(state(&doctor(), "NVRTC"), &words);
    });
}

#[test]
fn a_driver_that_does_not_start_is_an_error() {
    on_machine(
        &MOCK_DRIVER,
        |folder| mock_driver(folder, 13000, 803),
        || {
            assert_error(Device::auto(), &["SYSTEM_DRIVER_MISMATCH", "reinstall"]);
            assert!(!doctor().is_healthy());
        },
    );
}

#[test]
fn a_library_that_is_no_driver_is_an_error() {
    on_machine(
        &MOCK_DRIVER,
        |folder| mock_library(folder, "libcuda.so", "int other;"),
        || {
            assert_error(Device::auto(), &["cuInit", "reinstall"]);
            assert_error(Device::cuda_count(), &["cuInit", "reinstall"]);
        },
    );
}
