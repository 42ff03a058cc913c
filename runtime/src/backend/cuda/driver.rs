//! Finds the driver, checks its version, and words its errors.
//!
//! cudarc panics on a missing library or function, so nothing of it is called before these checks.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaContext, DriverError};
use libloading::Library;

use super::nvrtc::{self, Nvrtc};
use crate::backend::installed;
use crate::error::{Error, Result};

/// Any driver for CUDA 12 loads the machine code of any NVRTC 12.
const OLDEST: (c_int, c_int) = (12, 0);
/// In the order in which cudarc tries them, so that both load the same.
const NAMES: [&str; 2] = ["libcuda.so", "libcuda.so.1"];
/// What is called before the version is known to be recent.
const FIRST_CALLS: [&str; 3] = ["cuInit", "cuDeviceGetCount", "cuGetErrorString"];
const REINSTALL: &str = "reinstall NVIDIA's driver and restart";
/// `CUDA_ERROR_DEVICE_UNAVAILABLE`, which cudarc has under only some of its features.
const DEVICE_UNAVAILABLE: u32 = 46;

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
        let (get_version, answer) = unsafe {
            for name in FIRST_CALLS {
                library.get::<unsafe extern "C" fn()>(name).map_err(incomplete)?;
            }
            let get_version: unsafe extern "C" fn(*mut c_int) -> c_int =
                *library.get("cuDriverGetVersion").map_err(incomplete)?;
            (get_version, get_version(&mut version))
        };
        let path = installed::library_of(get_version as _).unwrap_or(NAMES[0].into());
        if answer == CUresult::CUDA_ERROR_STUB_LIBRARY as c_int {
            return Err(stub(&path));
        }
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
            return Err(Error::setup(problem, "update the driver to release 525 or later"));
        }
        Ok(driver)
    }

    /// NVRTC, if this driver can load its machine code: that of its own major version or an
    /// earlier one.
    pub fn nvrtc(&self) -> Result<&'static Nvrtc> {
        let nvrtc = Nvrtc::get()?;
        nvrtc.check_assembler(self.version)?;
        let ((major, minor), (a, b)) = (nvrtc.version(), self.version);
        if major > a {
            return Err(Error::setup(
                format!(
                    "NVRTC is version {major}.{minor}, but the driver supports only CUDA {a}.{b}"
                ),
                format!("update the driver, or {}", nvrtc::fix()),
            ));
        }
        Ok(nvrtc)
    }
}

/// The number of GPUs. One that cannot be used is an error.
pub fn gpu_count() -> Result<usize> {
    let Some(driver) = Driver::get()? else { return Ok(0) };
    match CudaContext::device_count() {
        Ok(count) => Ok(count as usize),
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => Ok(0),
        Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => Err(stub(&driver.path)),
        Err(error) => {
            let (path, (cause, fix)) = (driver.path.display(), cause_and_fix(error.0));
            let words = in_words(error);
            Err(unusable(format!("the driver ({path}) does not start, as {cause}: {words}"), fix))
        }
    }
}

/// Why `cuInit` gives this error, and what to do about it.
fn cause_and_fix(error: CUresult) -> (&'static str, &'static str) {
    match error {
        CUresult::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => (
            "it and the kernel's module are of different releases",
            "restart if the driver was just updated, and otherwise reinstall it",
        ),
        CUresult::CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => (
            "it is newer than the kernel's module, and this GPU has no forward compatibility",
            "take CUDA's `compat` folder off the loader's path, or restart if the driver was just \
             updated",
        ),
        CUresult::CUDA_ERROR_SYSTEM_NOT_READY => (
            "a service that the GPUs need is not running",
            "start `nvidia-fabricmanager`, in the driver's own version",
        ),
        CUresult::CUDA_ERROR_INVALID_DEVICE => (
            "the list of visible GPUs is not valid",
            "make CUDA_VISIBLE_DEVICES name each GPU at most once",
        ),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => (
            "it cannot reserve memory or address space",
            "raise `ulimit -v`, or under AddressSanitizer set ASAN_OPTIONS=protect_shadow_gap=0",
        ),
        CUresult::CUDA_ERROR_NOT_INITIALIZED => (
            "this process may have been forked from one that had used CUDA",
            "fork before the first use of a GPU, or start a new program",
        ),
        CUresult::CUDA_ERROR_DEINITIALIZED => {
            ("the process is exiting", "open devices before `main` returns")
        }
        CUresult::CUDA_ERROR_OPERATING_SYSTEM | CUresult::CUDA_ERROR_NOT_PERMITTED => (
            "the operating system refused one of its calls",
            "let this user, container or sandbox use /dev/nvidia* and /proc",
        ),
        CUresult::CUDA_ERROR_DEVICE_NOT_LICENSED => {
            ("the virtual GPU has no licence", "check its licence with `nvidia-smi -q`")
        }
        CUresult::CUDA_ERROR_NOT_SUPPORTED => (
            "this GPU or virtual machine does not offer CUDA",
            "use a GPU, or a profile of a virtual one, that does",
        ),
        CUresult::CUDA_ERROR_MPS_CONNECTION_FAILED
        | CUresult::CUDA_ERROR_MPS_RPC_FAILURE
        | CUresult::CUDA_ERROR_MPS_SERVER_NOT_READY => (
            "the MPS server does not answer",
            "restart `nvidia-cuda-mps-control`, or correct CUDA_MPS_PIPE_DIRECTORY",
        ),
        CUresult::CUDA_ERROR_MPS_MAX_CLIENTS_REACHED
        | CUresult::CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED => (
            "the MPS server is full",
            "end one of its clients, or lower CUDA_DEVICE_MAX_CONNECTIONS",
        ),
        CUresult::CUDA_ERROR_UNKNOWN => (
            "the kernel's module `nvidia_uvm` may be missing, or stuck after a suspend",
            "load it anew with `rmmod nvidia_uvm; modprobe nvidia_uvm`, or restart",
        ),
        _ if error as u32 == DEVICE_UNAVAILABLE => (
            "the GPU is busy or closed to this process",
            "check its compute mode and its other users with `nvidia-smi`",
        ),
        _ => ("it or the GPU has a fault", "see what `nvidia-smi` and `dmesg` report"),
    }
}

fn stub(path: &Path) -> Error {
    unusable(
        format!("{} is a CUDA toolkit's stub, which is only for linking", path.display()),
        "take its folder off LD_LIBRARY_PATH and the loader's other paths, so that NVIDIA's driver \
         is found",
    )
}

fn incomplete(error: libloading::Error) -> Error {
    let why = installed::loader_message(&error);
    unusable(format!("the library that should be NVIDIA's driver is not ({why})"), REINSTALL)
}

fn unusable(problem: String, fix: &str) -> Error {
    Error::setup(problem, format!("{fix}, or set WARPSMITH_DEVICE=cpu"))
}

fn in_words(error: DriverError) -> String {
    let words = error.error_string().unwrap_or(c"unknown error").to_string_lossy();
    // By number, since cudarc names only those of the version that it was built for.
    let advice = match error.0 as u32 {
        // Bad memory, addresses and instructions, traps, failed asserts, and the watchdog.
        214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 => {
            "; this has ended the GPU's context for good, so restart the process to use it again"
        }
        // `CUDA_ERROR_CDP_NOT_SUPPORTED`
        811 => "; the MPS server refuses kernels that spawn, so run this program without MPS",
        _ => "",
    };
    format!("{words} ({:?}){advice}", error.0)
}

/// Says what a call to the driver was for.
pub trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for Result<T, DriverError> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|error| Error::Driver { action, message: in_words(error) })
    }
}

impl During<()> for CUresult {
    fn during(self, action: &'static str) -> Result<()> {
        self.result().during(action)
    }
}
