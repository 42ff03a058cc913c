//! Finds the driver, checks its version, and words its errors.
//!
//! cudarc panics on a missing library or function, so nothing of it is called before these checks.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaContext, DriverError};
use libloading::Library;

use super::nvrtc::{Nvrtc, OLDEST};
use crate::backend::installed;
use crate::error::{Error, Result};

/// In the order in which cudarc tries them, so that both load the same.
const NAMES: [&str; 2] = ["libcuda.so", "libcuda.so.1"];
/// What is called before the version is known to be recent.
const FIRST_CALLS: [&str; 3] = ["cuInit", "cuDeviceGetCount", "cuGetErrorString"];
const REINSTALL: &str = "reinstall NVIDIA's driver and restart, or set WARPSMITH_DEVICE=cpu";

pub struct Driver {
    /// The newest CUDA that it supports.
    pub version: (c_int, c_int),
    pub path: PathBuf,
    library: Library,
}

impl Driver {
    /// `None` on a machine with neither a driver nor a GPU.
    pub(super) fn get() -> Result<Option<&'static Self>> {
        static DRIVER: LazyLock<Result<Option<Driver>>> = LazyLock::new(Driver::find);
        DRIVER.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn find() -> Result<Option<Self>> {
        // SAFETY: the driver's initialisers are harmless.
        let Some(library) = NAMES.iter().find_map(|name| unsafe { Library::new(*name) }.ok())
        else {
            if Path::new("/dev/nvidiactl").exists() {
                return Err(Error::setup(
                    "this machine has an NVIDIA GPU, but the driver's libcuda.so was not found",
                    "put it on the loader's path, or set WARPSMITH_DEVICE=cpu",
                ));
            }
            return Ok(None);
        };
        let mut version = 0;
        // SAFETY: the one function that is called has its type from cuda.h.
        let get_version = unsafe {
            for name in FIRST_CALLS {
                library.get::<unsafe extern "C" fn()>(name).map_err(incomplete)?;
            }
            let get_version: unsafe extern "C" fn(*mut c_int) -> c_int =
                *library.get("cuDriverGetVersion").map_err(incomplete)?;
            get_version(&mut version);
            get_version
        };
        let path = installed::library_of(get_version as _).unwrap_or(NAMES[0].into());
        Ok(Some(Self { version: (version / 1000, version % 1000 / 10), path, library }))
    }

    /// A function that cudarc has under only some of its `cuda-XXXXX` features.
    ///
    /// # Safety
    ///
    /// `F` is the function's type.
    pub unsafe fn function<F: Copy>(name: &str) -> Result<F> {
        let driver = Self::recent()?;
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        unsafe { driver.library.get(name) }.map(|function| *function).map_err(incomplete)
    }

    /// The driver, if it is recent enough to have every function that is called.
    pub fn recent() -> Result<&'static Self> {
        let missing = || {
            Error::setup("NVIDIA's driver (libcuda.so) was not found", "install it to use a GPU")
        };
        let driver = Self::get()?.ok_or_else(missing)?;
        let (path, (major, minor)) = (driver.path.display(), driver.version);
        let supports = format!("the driver ({path}) supports only CUDA {major}.{minor}");
        if driver.version < OLDEST {
            let problem = format!("{supports}, but {}.{} is needed", OLDEST.0, OLDEST.1);
            return Err(Error::setup(problem, "update the driver to release 580 or later"));
        }
        Ok(driver)
    }

    /// NVRTC, if this driver can load its machine code: that of its own major version or an
    /// earlier one.
    pub fn nvrtc(&self) -> Result<&'static Nvrtc> {
        let nvrtc = Nvrtc::get()?;
        let ((major, minor), (a, b)) = (nvrtc.version(), self.version);
        if major > a {
            return Err(Error::setup(
                format!(
                    "NVRTC is version {major}.{minor}, but the driver supports only CUDA {a}.{b}"
                ),
                format!("update the driver, or set WARPSMITH_NVRTC to an NVRTC of version {a}"),
            ));
        }
        Ok(nvrtc)
    }
}

fn incomplete(error: libloading::Error) -> Error {
    let why = installed::loader_message(&error);
    Error::setup(format!("the library that should be NVIDIA's driver is not ({why})"), REINSTALL)
}

/// The number of GPUs. One that cannot be used is an error.
pub fn gpu_count() -> Result<usize> {
    if Driver::get()?.is_none() {
        return Ok(0);
    }
    match CudaContext::device_count() {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
            Ok(0)
        }
        count => match count.during("start") {
            Ok(count) => Ok(count as usize),
            Err(error) => Err(Error::setup(error.to_string(), REINSTALL)),
        },
    }
}

/// Says what a call to the driver was for.
pub trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for Result<T, DriverError> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|error| {
            let words = error.error_string().unwrap_or(c"unknown error").to_string_lossy();
            Error::Driver { action, message: format!("{words} ({:?})", error.0) }
        })
    }
}

impl During<()> for CUresult {
    fn during(self, action: &'static str) -> Result<()> {
        self.result().during(action)
    }
}
