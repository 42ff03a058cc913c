//! Loads NVRTC, and calls it.
//!
//! cudarc's own binding can only search the loader's path, and panics when that fails.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use crate::backend::installed;

/// The first that has the optimiser which kernels need.
const OLDEST: (c_int, c_int) = (12, 8);

type Handle = *mut c_void;
type Text = *const c_char;

/// A function that gives the size of some output, and one that copies it.
type Output = (
    unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    unsafe extern "C" fn(Handle, *mut u8) -> c_int,
);

pub struct Library {
    pub version: (c_int, c_int),
    pub path: PathBuf,
    /// The compute capabilities that it compiles for, if it says.
    pub architectures: Option<Vec<(u32, u32)>>,
    /// The answer of [`multiplies_wrongly`](super::errata::multiplies_wrongly), once it has been asked.
    pub multiplies_wrongly: OnceLock<bool>,
    create: unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    log: Output,
    ptx: Output,
    cubin: Output,
    _loaded: Vec<libloading::Library>,
}

/// Why a file is not the NVRTC that we need.
pub enum Unfit {
    NoNvrtc(libloading::Error),
    TooOld(String),
}

impl From<libloading::Error> for Unfit {
    fn from(error: libloading::Error) -> Self {
        Self::NoNvrtc(error)
    }
}

impl Library {
    pub fn open(path: &Path) -> Result<Self, Unfit> {
        // SAFETY: NVRTC's initialisers are harmless, and each symbol is given the type that
        // nvrtc.h declares. The pointers stay valid because `_loaded` is kept with them.
        unsafe {
            let library = libloading::Library::new(path)?;
            let get_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                *library.get("nvrtcVersion")?;
            let path = installed::library_of(get_version as _).unwrap_or(path.to_owned());
            let (mut major, mut minor) = (0, 0);
            get_version(&mut major, &mut minor);
            if (major, minor) < OLDEST {
                let (path, (a, b)) = (path.display(), OLDEST);
                let problem =
                    format!("NVRTC ({path}) is version {major}.{minor}, but {a}.{b} is needed");
                return Err(Unfit::TooOld(problem));
            }
            // NVRTC asks for this by bare name, which outside the loader's path works only once it
            // is loaded.
            let builtins = path.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"));
            Ok(Self {
                version: (major, minor),
                path,
                architectures: architectures(&library),
                multiplies_wrongly: OnceLock::new(),
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: (*library.get("nvrtcGetProgramLogSize")?, *library.get("nvrtcGetProgramLog")?),
                ptx: (*library.get("nvrtcGetPTXSize")?, *library.get("nvrtcGetPTX")?),
                cubin: (*library.get("nvrtcGetCUBINSize")?, *library.get("nvrtcGetCUBIN")?),
                _loaded: libloading::Library::new(&builtins).into_iter().chain([library]).collect(),
            })
        }
    }

    /// NVRTC's error code, and the CUBIN, the PTX and the log as far as it got.
    pub fn run(&self, source: &str, options: &[&str]) -> (c_int, [Vec<u8>; 3]) {
        let c_string = |text: &str| CString::new(text).unwrap_or_default();
        let source = c_string(source);
        let options: Vec<_> = options.iter().map(|text| c_string(text)).collect();
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let mut handle = null_mut();
        // SAFETY: the strings outlive the calls, each output is copied to a vector of the size that
        // NVRTC gave, and the handle is not used after it is destroyed.
        unsafe {
            let name = c"kernel.cu".as_ptr();
            let code = (self.create)(&mut handle, source.as_ptr(), name, 0, null(), null());
            if code != 0 {
                let log = format!("nvrtcCreateProgram failed with code {code}");
                return (code, [vec![], vec![], log.into()]);
            }
            let code = (self.compile)(handle, options.len() as c_int, options.as_ptr());
            let read = |(size_of, copy): Output| {
                let mut size = 0;
                size_of(handle, &mut size);
                let mut output = vec![0; size];
                copy(handle, output.as_mut_ptr());
                output
            };
            let outputs = [self.cubin, self.ptx, self.log].map(read);
            (self.destroy)(&mut handle);
            (code, outputs)
        }
    }
}

fn architectures(nvrtc: &libloading::Library) -> Option<Vec<(u32, u32)>> {
    type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
    // SAFETY: both have this type in nvrtc.h, and the list has the length that the first gives.
    unsafe {
        let get_count: Query = *nvrtc.get("nvrtcGetNumSupportedArchs").ok()?;
        let get_list: Query = *nvrtc.get("nvrtcGetSupportedArchs").ok()?;
        let mut count = 0;
        (get_count(&mut count) == 0).then_some(())?;
        let mut numbers = vec![0; usize::try_from(count).ok()?];
        (get_list(numbers.as_mut_ptr()) == 0).then_some(())?;
        Some(numbers.into_iter().map(|number| (number as u32 / 10, number as u32 % 10)).collect())
    }
}
