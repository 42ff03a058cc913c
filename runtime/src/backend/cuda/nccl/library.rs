//! Finds and loads NCCL.
//!
//! cudarc's own binding can only search the loader's path, and panics when that fails.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cudarc::driver::sys::CUstream;

use crate::backend::cuda::Driver;
use crate::backend::{Address, installed};
use crate::error::{Error, Result};

const NAME: &str = "libnccl.so.2";
const IN_WHEEL: &str = "nvidia/nccl/lib";
/// As NCCL numbers its versions. From this one on, any call can be aborted.
const OLDEST: c_int = 21800;

pub type Handle = *mut c_void;
pub type Status = c_int;
pub const IN_PROGRESS: Status = 7;
/// The type of the elements, which for us are always bytes.
pub const BYTE: c_int = 1;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Id(pub [u8; 128]);

/// The start of `ncclConfig_t`, as in 2.14. NCCL gives the later fields their defaults.
#[repr(C)]
pub struct Config {
    size: usize,
    magic: c_uint,
    version: c_uint,
    is_blocking: c_int,
}

/// No call then waits for another rank, so each can be given up.
pub const NONBLOCKING: Config =
    Config { size: 20, magic: 0xcafe_beef, version: 21400, is_blocking: 0 };

type Transfer = unsafe extern "C" fn(Address, usize, c_int, c_int, Handle, CUstream) -> Status;

pub struct Library {
    /// Such as `2.28.3`.
    pub version: String,
    pub path: PathBuf,
    pub get_unique_id: unsafe extern "C" fn(*mut Id) -> Status,
    pub comm_init_rank: unsafe extern "C" fn(*mut Handle, c_int, Id, c_int, *mut Config) -> Status,
    pub get_async_error: unsafe extern "C" fn(Handle, *mut Status) -> Status,
    pub abort: unsafe extern "C" fn(Handle) -> Status,
    pub start_group: unsafe extern "C" fn() -> Status,
    pub end_group: unsafe extern "C" fn() -> Status,
    pub send: Transfer,
    pub receive: Transfer,
    pub all_gather:
        unsafe extern "C" fn(Address, Address, usize, c_int, Handle, CUstream) -> Status,
    pub broadcast:
        unsafe extern "C" fn(Address, Address, usize, c_int, c_int, Handle, CUstream) -> Status,
    get_error_string: unsafe extern "C" fn(Status) -> *const c_char,
    last_error: unsafe extern "C" fn(Handle) -> *const c_char,
    _loaded: libloading::Library,
}

impl Library {
    /// The one that the variable names, or else the first that is recent enough.
    pub fn get() -> Result<&'static Self> {
        static LIBRARY: LazyLock<Result<Library>> = LazyLock::new(|| {
            if let Some(given) = installed::variable("WARPSMITH_NCCL").map(PathBuf::from) {
                let path = if given.is_dir() { given.join(NAME) } else { given.clone() };
                let problem = |why| {
                    format!("WARPSMITH_NCCL is {}, which will not do ({why})", given.display())
                };
                let fix = || format!("set it to another {NAME}, or unset it and {}", fix());
                return Library::open(&path).map_err(|why| Error::setup(problem(why), fix()));
            }
            let packages =
                installed::python_packages().into_iter().chain(installed::own_packages());
            let in_wheel = packages
                .map(|folder| folder.join(IN_WHEEL).join(NAME))
                .find_map(|path| Library::open(&path).ok());
            in_wheel.map_or_else(|| Library::open(Path::new(NAME)), Ok).map_err(|why| {
                Error::setup(
                    format!("NCCL, which GPUs need for a group, was not found ({why})"),
                    fix(),
                )
            })
        });
        LIBRARY.as_ref().map_err(Error::clone)
    }

    fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: NCCL's initialisers are harmless, and each symbol is given the type that nccl.h declares, with
        // addresses for pointers. They stay valid because `_loaded` is kept with them.
        let open = || unsafe {
            let library = libloading::Library::new(path)?;
            let get_version: unsafe extern "C" fn(*mut c_int) -> Status =
                *library.get("ncclGetVersion")?;
            let mut number = 0;
            get_version(&mut number);
            let version = format!("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
            if number < OLDEST {
                return Ok(Err(format!("it is version {version}, but 2.18 is needed")));
            }
            Ok(Ok(Self {
                version,
                path: installed::library_of(get_version as _).unwrap_or(path.to_owned()),
                get_unique_id: *library.get("ncclGetUniqueId")?,
                comm_init_rank: *library.get("ncclCommInitRankConfig")?,
                get_async_error: *library.get("ncclCommGetAsyncError")?,
                abort: *library.get("ncclCommAbort")?,
                start_group: *library.get("ncclGroupStart")?,
                end_group: *library.get("ncclGroupEnd")?,
                send: *library.get("ncclSend")?,
                receive: *library.get("ncclRecv")?,
                all_gather: *library.get("ncclAllGather")?,
                broadcast: *library.get("ncclBroadcast")?,
                get_error_string: *library.get("ncclGetErrorString")?,
                last_error: *library.get("ncclGetLastError")?,
                _loaded: library,
            }))
        };
        open().unwrap_or_else(|error| Err(installed::loader_message(&error)))
    }

    /// A call that is still in progress has not failed.
    pub fn check(&self, status: Status) -> Result<()> {
        if status == 0 || status == IN_PROGRESS {
            return Ok(());
        }
        // SAFETY: both give a C string that NCCL keeps, and the second ignores its argument.
        let [meaning, detail] = unsafe {
            [(self.get_error_string)(status), (self.last_error)(std::ptr::null_mut())]
                .map(|text| CStr::from_ptr(text).to_string_lossy())
        };
        let separator = if detail.is_empty() { "" } else { "; its last message was: " };
        Err(Error::group(format!("NCCL failed: {meaning}{separator}{}", detail.trim_end())))
    }
}

fn fix() -> String {
    let major = Driver::get().ok().flatten().map_or(13, |driver| driver.version.0.clamp(12, 13));
    format!("run `{}`", installed::pip_command(&format!("nvidia-nccl-cu{major}")))
}
