//! Finds programs and libraries on this machine.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{CStr, OsStr, OsString, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const OWN_FOLDER: &str = ".local/share/warpsmith";

/// An environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// A size in MiB from an environment variable. `meaning` says what it is the size of.
pub fn mebibytes(name: &str, default: usize, meaning: &str) -> Result<usize> {
    let Some(given) = variable(name) else { return Ok(default) };
    given.to_string_lossy().trim().parse().map_err(|_| {
        Error::setup(
            format!("{name} is `{}`, which is no whole number", given.display()),
            format!("set it to {meaning} in MiB, such as {default}"),
        )
    })
}

/// The file that a shell would run for `name`.
pub fn program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    std::path::absolute(which::which(name).ok()?).ok()
}

/// The CUDA toolkits that the environment names.
pub fn named_toolkits() -> impl Iterator<Item = PathBuf> {
    ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"].into_iter().filter_map(variable).map(PathBuf::from)
}

/// Where else one may be.
pub fn usual_toolkits() -> impl Iterator<Item = PathBuf> {
    let of_nvcc = program("nvcc").and_then(|nvcc| Some(nvcc.parent()?.parent()?.to_owned()));
    of_nvcc.into_iter().chain(["/usr/local/cuda".into(), "/opt/cuda".into()])
}

/// The folders of Python packages from which this process has loaded libraries, PyTorch's first.
pub fn python_packages() -> Vec<PathBuf> {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let files = maps.split(|&byte| byte == b'\n').filter_map(|line| {
        Some(Path::new(OsStr::from_bytes(&line[line.iter().position(|&byte| byte == b'/')?..])))
    });
    let is_packages =
        |folder: &&Path| folder.ends_with("site-packages") || folder.ends_with("dist-packages");
    let folders: BTreeSet<_> =
        files.filter_map(|file| file.ancestors().find(is_packages)).collect();
    let mut folders = Vec::from_iter(folders.into_iter().map(Path::to_owned));
    folders.sort_by_key(|folder| !folder.join("torch").is_dir());
    folders
}

/// Where [`pip_command`] puts NVIDIA's packages.
pub fn own_packages() -> Option<PathBuf> {
    env::home_dir().map(|home| home.join(OWN_FOLDER))
}

pub fn pip_command(packages: &str) -> String {
    format!("python3 -m pip install --upgrade --target ~/{OWN_FOLDER} {packages}")
}

/// The file from which a function was loaded.
pub fn library_of(function: *const c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and on success fills `info` with a C string for the file.
    let file = unsafe {
        let found = libc::dladdr(function, info.as_mut_ptr()) != 0;
        found.then(|| CStr::from_ptr(info.assume_init().dli_fname))?
    };
    Some(OsStr::from_bytes(file.to_bytes()).into())
}

/// Why a library did not load, in the loader's own words.
pub fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).unwrap_or(error).to_string()
}

/// Changes whenever the file is replaced, which a version number need not.
pub fn fingerprint(path: &Path) -> String {
    let stamp = path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    format!("{} {stamp:?}", path.display())
}
