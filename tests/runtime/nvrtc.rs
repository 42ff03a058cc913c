//! Which NVRTC is taken, and what is said where none will do.

use std::env;
use std::ffi::CString;

use tempfile::TempDir;
use warpsmith::doctor;
use warpsmith::prelude::*;

use crate::mocks::{MOCK_DRIVER, mock_driver, mock_library, mock_nvrtc, on_machine, state};
use crate::support::{assert_error, launch_on_cpu};

/// A machine whose driver and home folder are the mocks', with a toolkit in `toolkit`.
fn unset() -> Vec<(&'static str, &'static str)> {
    let others =
        [("WARPSMITH_NVRTC", ""), ("CUDA_HOME", "@/toolkit"), ("CUDA_PATH", ""), ("HOME", "@")];
    [&MOCK_DRIVER[..], &others].concat()
}

fn assert_found(words: &str) {
    let found = state(&doctor(), "NVRTC").unwrap();
    assert!(found.contains(words), "{found}");
}

#[test]
fn an_old_nvrtc_is_an_error_with_both_versions() {
    let variables = [("WARPSMITH_NVRTC", "@"), ("WARPSMITH_CHECK_TARGETS", "sm_90")];
    on_machine(
        &variables,
        |folder| mock_nvrtc(folder, "libnvrtc.so", (12, 6)),
        || {
            assert_error(launch_on_cpu(), &["libnvrtc.so", "12.6", "12.8", "set WARPSMITH_NVRTC"]);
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
fn an_nvrtc_newer_than_the_driver_is_an_error_with_both_versions() {
    let set_up = |folder: &TempDir| {
        mock_driver(folder, 13010, "0");
        mock_nvrtc(folder, "libnvrtc.so", (14, 2));
    };
    on_machine(&[&MOCK_DRIVER[..], &[("WARPSMITH_NVRTC", "@")]].concat(), set_up, || {
        let words = ["14.2", "supports only CUDA 13.1", "update the driver"];
        assert_error(Device::auto(), &words);
        assert_error(state(&doctor(), "NVRTC"), &words);
    });
}

#[test]
fn a_driver_for_cuda_12_gets_an_nvrtc_12_from_where_the_fix_puts_it() {
    let set_up = |folder: &TempDir| {
        mock_driver(folder, 12040, "0");
        mock_nvrtc(folder, "toolkit/lib64/libnvrtc.so.13", (13, 0));
        mock_nvrtc(folder, ".local/share/warpsmith/nvidia/cu13/lib/libnvrtc.so.13", (13, 1));
        mock_nvrtc(folder, ".local/share/warpsmith/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", (12, 8));
    };
    on_machine(&unset(), set_up, || assert_found("12.8 (/"));
}

fn assert_the_fix_installs(driver: u32, packages: &str) {
    let set_up = |folder: &TempDir| mock_driver(folder, driver, "0");
    on_machine(&[&MOCK_DRIVER[..], &[("WARPSMITH_NVRTC", "@")]].concat(), set_up, || {
        let command = "`python3 -m pip install --upgrade --target ~/.local/share/warpsmith";
        assert_error(Device::auto(), &[&format!("{command} {packages}`")]);
    });
}

#[test]
fn the_fix_suits_a_driver_for_cuda_12() {
    assert_the_fix_installs(12020, "'nvidia-cuda-nvrtc-cu12>=12.8,<12.9'");
}

#[test]
fn the_fix_suits_a_driver_for_cuda_13() {
    assert_the_fix_installs(13010, "'nvidia-cuda-nvrtc>=13,<13.2' 'nvidia-cuda-runtime>=13,<13.2'");
}

#[test]
fn inside_python_pytorchs_comes_before_a_toolkits() {
    let set_up = |folder: &TempDir| {
        mock_driver(folder, 13000, "0");
        mock_nvrtc(folder, "toolkit/lib64/libnvrtc.so.13", (13, 0));
        mock_library(folder, "my env/site-packages/torch/lib/libtorch.so", "int torch;");
        mock_nvrtc(folder, "my env/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", (12, 9));
    };
    on_machine(&unset(), set_up, || {
        let torch = env::var("HOME").unwrap() + "/my env/site-packages/torch/lib/libtorch.so";
        let torch = CString::new(torch).unwrap();
        // SAFETY: the library has no code.
        let loaded = unsafe { libc::dlopen(torch.as_ptr(), libc::RTLD_NOW) };
        assert!(!loaded.is_null());
        assert_found("12.9 (/");
    });
}

#[test]
fn an_nvrtc_that_ignores_the_choice_of_optimiser_is_refused() {
    let source = r#"
        const char PTX[] = "//\n// Based on NVVM 7.0.1\n";
        int nvrtcVersion(int* major, int* minor) { *major = 13; *minor = 9; return 0; }
        int nvrtcGetPTXSize(void*, unsigned long* size) { *size = sizeof PTX; return 0; }
        int nvrtcGetPTX(void*, char* to) { for (char c : PTX) *to++ = c; return 0; }"#;
    let others = "CreateProgram CompileProgram DestroyProgram GetProgramLog GetProgramLogSize GetCUBIN GetCUBINSize";
    let others = others.split(' ').map(|name| format!("int nvrtc{name}() {{ return 0; }}"));
    let set_up = |folder: &TempDir| {
        mock_library(folder, "libnvrtc.so", &(others.collect::<String>() + source))
    };
    on_machine(&[("WARPSMITH_NVRTC", "@"), ("WARPSMITH_CHECK_TARGETS", "sm_90")], set_up, || {
        assert_error(launch_on_cpu(), &["NVRTC 13.9", "NVVM 7", "miscompiles", "pip install"]);
    });
}
