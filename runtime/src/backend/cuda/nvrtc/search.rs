//! Chooses among the NVRTCs of this machine, and says how to get one.

use std::ffi::c_int;
use std::path::{Path, PathBuf};

use super::errata::{LAST_TRUSTED, multiplies_wrongly};
use super::library::{Library, Unfit};
use crate::backend::cuda::Driver;
use crate::backend::installed;
use crate::error::{Error, Result};

/// The old one is looked for so that the error can name it.
const NAMES: [&str; 4] = ["libnvrtc.so.13", "libnvrtc.so", "libnvrtc.so.12", "libnvrtc.so.11.2"];
/// Where NVIDIA's wheels for CUDA 13 and 12 put it.
const IN_WHEELS: [&str; 2] = ["nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"];
/// The same from `site-packages`, for PyTorch's own copy and conda's.
const NEAR_WHEELS: [&str; 2] = ["torch/lib", "../.."];

/// The one that the variable names, or else the first that will do.
pub fn find() -> Result<Library> {
    if let Some(given) = installed::variable("WARPSMITH_NVRTC").map(PathBuf::from) {
        let path = libraries_in(&given).next().unwrap_or(given.clone());
        let problem = match Library::open(&path) {
            Ok(library) => return Ok(library),
            Err(Unfit::TooOld(problem)) => problem,
            Err(Unfit::NoNvrtc(error)) => {
                let (given, why) = (given.display(), installed::loader_message(&error));
                format!("WARPSMITH_NVRTC is {given}, which is no NVRTC ({why})")
            }
        };
        return Err(Error::setup(problem, fix()));
    }
    let (mut too_old, mut too_new, mut faulty) = (None, None, None);
    for path in candidates() {
        match Library::open(&path) {
            Ok(library) if driver().is_some_and(|driver| library.version.0 > driver.0) => {
                too_new = too_new.or(Some(library));
            }
            Ok(library) if driver().is_some() && multiplies_wrongly(&library) => {
                faulty = faulty.or(Some(library));
            }
            Ok(library) => return Ok(library),
            Err(Unfit::TooOld(problem)) => too_old = too_old.or(Some(problem)),
            Err(Unfit::NoNvrtc(_)) => {}
        }
    }
    // A faulty one may run with the driver's assembler, and either serves to inspect kernels.
    let missing = || "NVRTC, the CUDA compiler, was not found".into();
    faulty.or(too_new).ok_or_else(|| Error::setup(too_old.unwrap_or_else(missing), fix()))
}

/// One command that installs an NVRTC for this driver, where [`find`] looks.
pub fn fix() -> String {
    // The driver's linker, which spawns need, takes no library of a later minor version.
    let packages = match driver().unwrap_or((13, 0)).min(LAST_TRUSTED) {
        (..=12, minor) => format!("'nvidia-cuda-nvrtc-cu12>=12.8,<12.{}'", minor.max(8) + 1),
        (major, minor) => ["nvrtc", "runtime"]
            .map(|part| format!("'nvidia-cuda-{part}>=13,<{major}.{}'", minor + 1))
            .join(" "),
    };
    let command = installed::pip_command(&packages);
    match installed::variable("WARPSMITH_NVRTC") {
        None => format!("run `{command}`"),
        Some(_) => format!("set WARPSMITH_NVRTC to another, or unset it and run `{command}`"),
    }
}

fn driver() -> Option<(c_int, c_int)> {
    Driver::get().ok().flatten().map(|driver| driver.version)
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let of_python = installed::python_packages().into_iter().flat_map(|packages| {
        IN_WHEELS.iter().chain(&NEAR_WHEELS).map(move |folder| packages.join(folder))
    });
    let own = installed::own_packages()
        .into_iter()
        .flat_map(|own| IN_WHEELS.map(|folder| own.join(folder)));
    let first = of_python.chain(installed::named_toolkits()).chain(own);
    let usual = installed::usual_toolkits().flat_map(|toolkit| libraries_in(&toolkit));
    first.flat_map(|folder| libraries_in(&folder)).chain(NAMES.map(PathBuf::from)).chain(usual)
}

/// `folder` may also be a whole toolkit.
fn libraries_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = [folder.to_owned(), folder.join("lib64"), folder.join("lib")];
    let paths = folders.into_iter().flat_map(|folder| NAMES.map(|name| folder.join(name)));
    paths.filter(|path| path.exists())
}
