//! Finds NVRTC, and compiles programs with it.
//!
//! cudarc's own binding can only search the loader's path, and panics when that fails.

use std::env;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::{Arc, LazyLock};

use libloading::Library;

use crate::backend::refusal::refusal;
use crate::backend::{Limits, OnceMap};
use crate::code::Program;
use crate::error::{Error, Result};

/// Below sm_100, NVRTC 13.0 defaults to NVVM 7, which runs `for (x = t; x < n; x++) { if (x < t) break; .. }`
/// only once for an unsigned `x`. Overflow and range checks make just that loop. This undocumented
/// option picks the optimiser that newer targets get.
const OPTIMISER: &str = "-nvvm-version=nvvm-latest";

const FIX: &str = "install a CUDA toolkit of version 13.0 or later, or NVIDIA's `nvidia-cuda-nvrtc` \
                   Python package, and set WARPSMITH_NVRTC to the folder that holds libnvrtc.so";
const NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
const INVALID_OPTION: c_int = 5;

type Handle = *mut c_void;
type Strings = *const *const c_char;

/// A function that gives the size of some output, and one that copies it.
type Output = (
    unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    unsafe extern "C" fn(Handle, *mut u8) -> c_int,
);

pub struct Nvrtc {
    pub version: (c_int, c_int),
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    log: Output,
    cubin: Output,
    cubins: OnceMap<(String, Vec<String>), Arc<[u8]>>,
    _libraries: Vec<Library>,
}

impl Nvrtc {
    pub fn get() -> Result<&'static Self> {
        static NVRTC: LazyLock<Result<Nvrtc>> = LazyLock::new(Nvrtc::find);
        NVRTC.as_ref().map_err(Error::clone)
    }

    fn find() -> Result<Self> {
        if let Some(given) = env::var_os("WARPSMITH_NVRTC").filter(|path| !path.is_empty()) {
            let given = PathBuf::from(given);
            return Self::open(&library_in(&given).unwrap_or(given.clone())).map_err(|why| {
                let given = given.display();
                Error::setup(format!("WARPSMITH_NVRTC is {given}, which is no NVRTC ({why})"), FIX)
            })?;
        }
        let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
        let toolkits = toolkits.map(PathBuf::from).chain(["/usr/local/cuda".into()]);
        toolkits
            .filter_map(|toolkit| library_in(&toolkit.join("lib64")))
            .chain(NAMES.map(PathBuf::from))
            .find_map(|path| Self::open(&path).ok())
            .unwrap_or_else(|| Err(Error::setup("NVRTC, the CUDA compiler, was not found", FIX)))
    }

    /// The outer error says why `path` is no NVRTC; the inner one, why it will not do.
    fn open(path: &Path) -> Result<Result<Self>, libloading::Error> {
        // SAFETY: NVRTC's initialisers are harmless, and each symbol is given the type that
        // nvrtc.h declares. The pointers stay valid because `_libraries` is kept with them.
        unsafe {
            let library = Library::new(path)?;
            let get_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                *library.get("nvrtcVersion")?;
            let (mut major, mut minor) = (0, 0);
            get_version(&mut major, &mut minor);
            // The oldest that is known to take `OPTIMISER`.
            if (major, minor) < (13, 0) {
                let problem = format!("NVRTC is version {major}.{minor}, but 13.0 is needed");
                return Ok(Err(Error::setup(problem, FIX)));
            }
            // NVRTC asks for this by bare name, which outside the loader's path works only once it
            // is loaded.
            let builtins = path.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"));
            Ok(Ok(Self {
                version: (major, minor),
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: (*library.get("nvrtcGetProgramLogSize")?, *library.get("nvrtcGetProgramLog")?),
                cubin: (*library.get("nvrtcGetCUBINSize")?, *library.get("nvrtcGetCUBIN")?),
                cubins: OnceMap::default(),
                _libraries: Library::new(&builtins).into_iter().chain([library]).collect(),
            }))
        }
    }

    /// Machine code for a `target` such as `sm_90`.
    pub fn cubin(&self, program: &Program, target: &str) -> Result<Arc<[u8]>> {
        let floats = if program.fast_math { "--use_fast_math" } else { "--fmad=false" };
        let architecture = format!("--gpu-architecture={target}");
        // Without `-default-device`, NVRTC takes a generic lambda for a host function.
        let language = ["-std=c++20", "-default-device", "--device-int128"];
        let options =
            language.into_iter().chain([OPTIMISER, "-lineinfo", "-w", floats, &architecture]);
        let (source, options) =
            (super::source(program), options.map(String::from).collect::<Vec<_>>());
        self.cubins.get_or_make((source.clone(), options.clone()), || {
            self.run(&source, &options)
                .map_err(|(code, log)| self.explain(program, target, code, log))
        })
    }

    /// The CUBIN, or else NVRTC's error code and log.
    fn run(&self, source: &str, options: &[String]) -> Result<Arc<[u8]>, (c_int, String)> {
        let c_string = |text: &str| CString::new(text).map_err(|error| (0, error.to_string()));
        let source = c_string(source)?;
        let options = options.iter().map(|text| c_string(text)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let mut handle = null_mut();
        // SAFETY: the strings outlive the calls, each output is copied to a vector of the size that
        // NVRTC gave, and the handle is not used after it is destroyed.
        unsafe {
            let name = c"kernel.cu".as_ptr();
            let code = (self.create)(&mut handle, source.as_ptr(), name, 0, null(), null());
            if code != 0 {
                return Err((code, format!("nvrtcCreateProgram failed with code {code}")));
            }
            let code = (self.compile)(handle, options.len() as c_int, options.as_ptr());
            let (size_of, copy) = if code == 0 { self.cubin } else { self.log };
            let mut size = 0;
            size_of(handle, &mut size);
            let mut output = vec![0; size];
            copy(handle, output.as_mut_ptr());
            (self.destroy)(&mut handle);
            match code {
                0 => Ok(output.into()),
                _ => Err((code, String::from_utf8_lossy(&output).replace('\0', ""))),
            }
        }
    }

    fn explain(&self, program: &Program, target: &str, code: c_int, log: String) -> Error {
        let compiler = format!("NVRTC {}.{}", self.version.0, self.version.1);
        if code == INVALID_OPTION {
            return Error::setup(
                format!("{compiler} cannot compile for {target} ({})", log.trim()),
                "set WARPSMITH_NVRTC to the NVRTC of a CUDA release that supports this GPU",
            );
        }
        let shared = log.split_once("uses too much shared data (0x").and_then(|(_, rest)| {
            let bytes = usize::from_str_radix(rest.split(' ').next()?, 16).ok()?;
            Limits::check_static_shared(program.name, bytes).err()
        });
        shared.unwrap_or_else(|| refusal(program, format!("{compiler} for {target}"), log))
    }
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).find(|path| path.exists())
}
