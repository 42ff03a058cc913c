//! NVIDIA's library for launches from the device. Only programs that spawn are linked with it.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUfunction, CUjit_option, CUjitInputType, CUmodule, CUresult};

use super::driver::{Driver, During};
use super::nvrtc::{self, Nvrtc};
use crate::backend::refusal::too_much_shared;
use crate::backend::{Properties, installed};
use crate::code::Program;
use crate::error::{Error, Result};

const FILE: &str = "libcudadevrt.a";
const FIX: &str = "install a CUDA toolkit, or for CUDA 13 NVIDIA's `nvidia-cuda-runtime` Python package \
                   beside `nvidia-cuda-nvrtc` and of the same version, or set WARPSMITH_CUDADEVRT to the file";
const LIMIT: sys::CUlimit = sys::CUlimit::CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT;
/// What the driver sets aside for each grid within the limit, as seen on an H200.
const GRID_BYTES: u128 = 9 << 10;
const LOG_BYTES: usize = 16 << 10;

/// The file that the variable names, or else the one beside NVRTC or in a toolkit.
pub fn device_runtime() -> Result<PathBuf> {
    let within = |folder: &Path| {
        let mut files = ["", "lib64", "lib"].into_iter().map(|part| folder.join(part).join(FILE));
        files.find(|file| file.is_file())
    };
    if let Some(given) = installed::variable("WARPSMITH_CUDADEVRT").map(PathBuf::from) {
        let problem = format!("WARPSMITH_CUDADEVRT is {}, which is no {FILE}", given.display());
        let file = within(&given).or(given.is_file().then_some(given));
        return file.ok_or_else(|| Error::setup(problem, FIX));
    }
    let beside_nvrtc =
        Nvrtc::get().ok().and_then(|nvrtc| nvrtc.path().parent()).map(Path::to_owned);
    let folders = beside_nvrtc.into_iter().chain(installed::named_toolkits());
    folders.chain(installed::usual_toolkits()).find_map(|folder| within(&folder)).ok_or_else(|| {
        Error::setup(format!("{FILE}, which a kernel needs to spawn on a GPU, was not found"), FIX)
    })
}

/// A CUBIN that can be loaded, from NVRTC's relocatable CUBIN or PTX. A context is current.
pub fn link(program: &Program, relocatable: &[u8]) -> Result<Vec<u8>> {
    let library = device_runtime()?;
    let path = CString::new(library.as_os_str().as_bytes()).unwrap_or_default();
    let mut log = vec![0u8; LOG_BYTES];
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), LOG_BYTES as *mut c_void];
    let kind = if relocatable.starts_with(&object::elf::ELFMAG) {
        CUjitInputType::CU_JIT_INPUT_CUBIN
    } else {
        CUjitInputType::CU_JIT_INPUT_PTX
    };
    let (mut linker, mut cubin, mut bytes) = (null_mut(), null_mut(), 0);
    // SAFETY: the options and the log outlive the linker, which only reads its inputs. Its output is
    // copied before it is destroyed.
    let linked = unsafe {
        sys::cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut linker)
            .during("start its linker")?;
        let name = c"kernel".as_ptr();
        let (data, len) = (relocatable.as_ptr().cast_mut().cast(), relocatable.len());
        let linked =
            sys::cuLinkAddData_v2(linker, kind, data, len, name, 0, null_mut(), null_mut())
                .result()
                .and_then(|()| {
                    let kind = CUjitInputType::CU_JIT_INPUT_LIBRARY;
                    sys::cuLinkAddFile_v2(linker, kind, path.as_ptr(), 0, null_mut(), null_mut())
                        .result()
                })
                .and_then(|()| sys::cuLinkComplete(linker, &mut cubin, &mut bytes).result())
                .map(|()| std::slice::from_raw_parts(cubin.cast::<u8>(), bytes).to_vec());
        sys::cuLinkDestroy(linker);
        linked
    };
    linked.map_err(|error| {
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        if let Some(error) = too_much_shared(program, &log) {
            return error;
        }
        let (kernel, library, why) = (program.name, library.display(), log.lines().next());
        let why = why.map_or(format!("{:?}", error.0), str::to_owned);
        let fix = newer_than_the_linker().unwrap_or(FIX.into());
        Error::setup(format!("kernel `{kernel}` cannot be linked with {library} ({why})"), fix)
    })
}

/// The library that came with such an NVRTC is machine code of its version.
fn newer_than_the_linker() -> Option<String> {
    let nvrtc = Nvrtc::get().ok()?;
    // A driver of its version would refuse it.
    if nvrtc.multiplies_wrongly() {
        return Some(nvrtc::fix());
    }
    let ((a, b), (major, minor)) = (Driver::recent().ok()?.version, nvrtc.version());
    ((major, minor) > (a, b)).then(|| {
        format!(
            "update the driver to one for CUDA {major}.{minor}, or set WARPSMITH_NVRTC to a toolkit \
             of its version, {a}.{b}"
        )
    })
}

/// The kernels that a program spawns. They may be instances of templates, with names that only the
/// compiler knows.
///
/// # Safety
///
/// The module is loaded in the current context.
pub unsafe fn children(module: CUmodule) -> Result<Vec<CUfunction>> {
    const LIST: &str = "list a module's kernels";
    // SAFETY: the types are those of cuda.h, the list has room for `count` functions, and a name
    // lasts as long as its module.
    unsafe {
        let get_count: unsafe extern "C" fn(*mut c_uint, CUmodule) -> CUresult =
            Driver::function("cuModuleGetFunctionCount")?;
        let enumerate: unsafe extern "C" fn(*mut CUfunction, c_uint, CUmodule) -> CUresult =
            Driver::function("cuModuleEnumerateFunctions")?;
        let get_name: unsafe extern "C" fn(*mut *const c_char, CUfunction) -> CUresult =
            Driver::function("cuFuncGetName")?;
        let load: unsafe extern "C" fn(CUfunction) -> CUresult = Driver::function("cuFuncLoad")?;
        let mut count = 0;
        get_count(&mut count, module).during(LIST)?;
        let (mut all, mut children) = (vec![null_mut(); count as usize], Vec::new());
        enumerate(all.as_mut_ptr(), count, module).during(LIST)?;
        for function in all {
            let mut name = std::ptr::null();
            get_name(&mut name, function).during(LIST)?;
            // The library has kernels of its own, outside the namespace `dev`.
            if CStr::from_ptr(name).to_bytes().starts_with(b"_ZN3dev") {
                load(function).during("load a kernel")?;
                children.push(function);
            }
        }
        Ok(children)
    }
}

/// A context is current.
pub fn spawn_limit() -> Result<usize> {
    let mut grids = 0;
    // SAFETY: this only writes `grids`.
    unsafe { sys::cuCtxGetLimit(&mut grids, LIMIT) }.during("read the spawn limit")?;
    Ok(grids)
}

/// The context of `gpu` is current.
pub fn set_spawn_limit(grids: usize, gpu: &Properties) -> Result<()> {
    let (before, bytes) = (spawn_limit()?, grids as u128 * GRID_BYTES);
    // SAFETY: the driver refuses a value that it cannot take.
    let set = |grids| unsafe { sys::cuCtxSetLimit(LIMIT, grids) };
    let fits = bytes <= gpu.limits.memory_bytes as u128;
    match if fits { set(grids) } else { CUresult::CUDA_ERROR_OUT_OF_MEMORY } {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
            set(before).during("restore the spawn limit")?;
            Err(Error::OutOfMemory {
                bytes,
                place: format!("the {}, for {grids} spawns", gpu.name),
            })
        }
        result => result.during("set the spawn limit"),
    }
}
