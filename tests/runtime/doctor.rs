//! What the doctor and the constructors say about pieces that are missing or of the wrong version.

use std::path::Path;
use std::{env, fs};

use tempfile::TempDir;
use warpsmith::prelude::*;
use warpsmith::{Result, doctor};

use crate::mocks::{MOCK_DRIVER, mock_driver, mock_library, mock_library_with, on_machine, state};
use crate::support::{
    assert_error, device, in_process, increment, launch_on_cpu, wrapped_compiler,
};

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
fn a_missing_or_old_nccl_and_a_missing_mpi_have_their_fixes() {
    let old = |folder: &TempDir| {
        mock_library(
            folder,
            "libnccl.so.2",
            "int ncclGetVersion(int* version) { *version = 21205; return 0; }",
        );
    };
    on_machine(&[("WARPSMITH_NCCL", "@"), ("PATH", "@")], old, || {
        let words = ["version 2.12.5, but 2.18 is needed", "pip install", "nvidia-nccl-cu1"];
        assert_error(NcclId::new(), &words);
        let diagnosis = doctor();
        assert_error(state(&diagnosis, "NCCL"), &words);
        assert_error(state(&diagnosis, "MPI"), &["`mpirun`", "openmpi-bin"]);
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
fn an_old_driver_is_an_error_with_both_versions_and_no_fall_back() {
    on_machine(
        &MOCK_DRIVER,
        |folder| mock_driver(folder, 11080, "0"),
        || {
            let words = ["libcuda.so", "CUDA 11.8", "12.0 is needed", "update the driver"];
            assert_error(Device::auto(), &words);
            assert_error(state(&doctor(), "driver"), &words);
        },
    );
}

#[test]
fn a_driver_that_does_not_start_is_an_error() {
    on_machine(
        &MOCK_DRIVER,
        |folder| mock_driver(folder, 13000, "803"),
        || {
            assert_error(Device::auto(), &["SYSTEM_DRIVER_MISMATCH", "reinstall"]);
            assert!(!doctor().is_healthy());
        },
    );
}

#[test]
fn each_failure_to_start_has_its_own_cause_and_fix() {
    let failures = [
        (2, ["address space", "ulimit -v"]),
        (3, ["forked", "fork before"]),
        (4, ["exiting", "before `main` returns"]),
        (46, ["busy", "compute mode"]),
        (101, ["visible GPUs", "CUDA_VISIBLE_DEVICES"]),
        (102, ["no licence", "nvidia-smi -q"]),
        (304, ["operating system", "/dev/nvidia*"]),
        (801, ["does not offer CUDA", "profile"]),
        (802, ["service", "nvidia-fabricmanager"]),
        (803, ["different releases", "restart"]),
        (804, ["forward compatibility", "`compat` folder"]),
        (805, ["MPS server does not answer", "nvidia-cuda-mps-control"]),
        (808, ["MPS server is full", "end one of its clients"]),
        (999, ["suspend", "modprobe nvidia_uvm"]),
        (214, ["CUDA_ERROR_ECC_UNCORRECTABLE", "dmesg"]),
    ];
    let codes = failures.map(|(code, _)| code.to_string()).join(", ");
    let set_up = |folder: &TempDir| {
        mock_driver(
            folder,
            13000,
            &format!("[=] {{ int all[] = {{{codes}, 100}}; return all[call]; }}()"),
        );
    };
    on_machine(&MOCK_DRIVER, set_up, || {
        for (code, words) in failures {
            let count = Device::cuda_count();
            assert_eq!(format!("{count:?}").contains("reinstall"), code == 803, "{count:?}");
            assert_error(count, &[&words[..], &["libcuda.so", "WARPSMITH_DEVICE=cpu"]].concat());
        }
        assert_eq!(Device::cuda_count(), Ok(0));
    });
}

fn assert_the_stub_is_named() {
    let words = ["/libcuda.so is a CUDA toolkit's stub", "LD_LIBRARY_PATH", "WARPSMITH_DEVICE=cpu"];
    assert_error(Device::auto(), &words);
    assert_error(Device::cuda(0), &words);
    assert_error(Device::cuda_count(), &words);
    let diagnosis = doctor();
    assert_error(state(&diagnosis, "driver"), &words);
    assert!(!diagnosis.is_healthy() && state(&diagnosis, "cpu").is_ok(), "{diagnosis}");
}

#[test]
fn a_toolkits_stub_does_not_select_the_cpu() {
    let functions = ["cuInit", "cuDeviceGetCount", "cuDriverGetVersion", "cuGetErrorString"];
    let source = functions.map(|name| format!("int {name}() {{ return 34; }}")).concat();
    let set_up = |folder: &TempDir| mock_library(folder, "libcuda.so", &source);
    on_machine(&MOCK_DRIVER, set_up, assert_the_stub_is_named);
}

#[test]
fn nor_does_a_stub_that_gives_a_version() {
    on_machine(&MOCK_DRIVER, |folder| mock_driver(folder, 12040, "34"), assert_the_stub_is_named);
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

/// Links `libnvrtc.so` to the machine's NVRTC. Given an architecture, it claims to know only that.
fn real_nvrtc(folder: &TempDir, only: Option<u32>) {
    let found = state(&doctor(), "NVRTC").unwrap();
    let path = found.split_once('(').unwrap().1.trim_end_matches(')');
    let source = only.map_or(String::new(), |only| {
        format!(
            "int nvrtcGetNumSupportedArchs(int* count) {{ *count = 1; return 0; }}
             int nvrtcGetSupportedArchs(int* list) {{ *list = {only}; return 0; }}"
        )
    });
    let search =
        format!("-Wl,--no-as-needed,-rpath,{}", Path::new(path).parent().unwrap().display());
    mock_library_with(folder, "nvrtc/libnvrtc.so", &source, &[&search, path]);
}

#[kernel]
fn parent(x: &mut [u32]) {
    increment(x).spawn(Grid::new(1, 1));
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_that_nvrtc_does_not_know_runs_spawns_and_sorts() {
    let run = || {
        let dev = Device::cuda(0)?;
        let is_newer = dev.limits().target() != "sm_75";
        assert_eq!(state(&doctor(), "cuda:0")?.contains("PTX for sm_75"), is_newer);
        let mut x = dev.upload(&[5])?;
        increment(&mut x).launch(&dev, 1)?;
        parent(&mut x).launch(&dev, Grid::new(1, 1))?;
        assert_eq!(x.to_vec()?, [7]);
        let mut keys = dev.upload(&Vec::from_iter((0..100_000u32).rev()))?;
        keys.sort()?;
        assert!(keys.to_vec()?.into_iter().eq(0..100_000));
        Result::<()>::Ok(())
    };
    let set_up = |folder: &TempDir| real_nvrtc(folder, Some(75));
    on_machine(&[("WARPSMITH_NVRTC", "@/nvrtc")], set_up, || run().unwrap());
}

mod with_nvrtc {
    use super::*;

    /// Runs `body` with the GPUs of `mock_driver.cpp`, whose driver has this version.
    fn on_driver(version: u32, only: Option<u32>, body: impl FnOnce()) {
        let paths = [("WARPSMITH_NVRTC", "@/nvrtc"), ("WARPSMITH_CUDADEVRT", "@/libcuda.so")];
        let set_up = |folder: &TempDir| {
            real_nvrtc(folder, only);
            let source = format!("#define VERSION {version}\n{}", include_str!("mock_driver.cpp"));
            mock_library(folder, "libcuda.so", &source);
        };
        on_machine(&[&MOCK_DRIVER[..], &paths].concat(), set_up, body);
    }

    fn multiplies_wrongly() -> bool {
        let nvrtc = state(&doctor(), "NVRTC").unwrap_or_else(|error| error.to_string());
        ["13.4 (", "13.5 ("].iter().any(|version| nvrtc.contains(version))
    }

    /// The same with a driver of the future, or checks that it refuses this NVRTC.
    fn on_three_gpus(only: Option<u32>, body: impl FnOnce()) {
        on_driver(99000, only, || match multiplies_wrongly() {
            true => assert_error(Device::cuda(0), &["miscompiles products", "pip install"]),
            false => body(),
        });
    }

    /// The start of what the driver was last given to load.
    fn loaded() -> String {
        let path = Path::new(&env::var_os("LD_LIBRARY_PATH").unwrap()).join("loaded");
        String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn a_gpu_that_nvrtc_does_not_know_gets_the_newest_ptx_that_it_can_run() {
        on_three_gpus(None, || {
            let load = |ordinal| {
                let dev = Device::cuda(ordinal).unwrap();
                let mut x = dev.zeros(0).unwrap();
                increment(&mut x).prepare(&dev).unwrap();
                let plain = loaded();
                parent(&mut x).prepare(&dev).unwrap();
                (plain, loaded())
            };
            let (plain, spawning) = load(0);
            assert!(plain.starts_with("\x7fELF") && spawning.starts_with("linked CUBIN \x7fELF"));

            let (plain, spawning) = load(1);
            let inspection =
                increment(&mut Device::cpu().unwrap().zeros(0).unwrap()).inspect("sm_90");
            assert_eq!(plain, inspection.unwrap().ptx);
            assert!(spawning.starts_with("linked PTX ") && spawning.contains("\n.target sm_90\n"));

            let plain = load(2).0;
            let target = plain.lines().find_map(|line| line.strip_prefix(".target sm_")).unwrap();
            assert!(target.parse::<u32>().unwrap() >= 120, "{target}");

            let diagnosis = doctor();
            assert!(!state(&diagnosis, "cuda:0").unwrap().contains("PTX"));
            assert!(state(&diagnosis, "cuda:1").unwrap().ends_with("compiles PTX for sm_90"));
        });
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn an_older_driver_assembles_in_the_place_of_a_faulty_nvrtc() {
        on_driver(13000, None, || {
            let dev = Device::cuda(0).unwrap();
            increment(&mut dev.zeros(0).unwrap()).prepare(&dev).unwrap();
            let wanted = if multiplies_wrongly() { "\n.version 9.0\n" } else { "\x7fELF" };
            assert!(loaded().contains(wanted), "{}", loaded());
        });
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn a_faulty_driver_assembles_nothing() {
        on_driver(13050, None, || {
            let load = |dev: Result<Device>| {
                dev.and_then(|dev| increment(&mut dev.zeros(0)?).prepare(&dev))
            };
            assert_error(load(Device::cuda(1)), &["miscompiles products", "pip install"]);
            if !multiplies_wrongly() {
                load(Device::cuda_with(0, Limits::T4)).unwrap();
                assert!(loaded().starts_with("\x7fELF"));
            }
        });
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn an_extremum_that_the_assembler_would_get_wrong_is_widened() {
        #[kernel]
        fn compare(x: &mut [u16]) {
            // SAFETY: it touches only its registers.
            x[0] = unsafe {
                ptx!(
                    "{{ .reg .pred p;\nmax.u16 {out}, {x}, 1;\nsetp.eq.u16 p, {out}, 1;\nselp.u16 {out}, 1, 0, p; }}",
                    x = x[0],
                    else u16::from(x <= 1)
                )
            };
        }
        let inspection = compare(&mut device().zeros(0).unwrap()).inspect("sm_90").unwrap();
        assert!(inspection.ptx.contains("max.u32 w"));
        // The machine code is of that PTX, and still has its lines.
        let cubin = String::from_utf8_lossy(&inspection.cubin);
        assert!(cubin.contains("ws_before") && cubin.contains("doctor.rs"));
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn it_is_nvrtc_that_says_what_it_knows() {
        on_three_gpus(Some(75), || {
            let dev = Device::cuda(0).unwrap();
            increment(&mut dev.zeros(0).unwrap()).prepare(&dev).unwrap();
            assert!(loaded().contains("\n.target sm_75\n"));
        });
    }
}
