//! CUB's `DeviceRadixSort`, built with `nvcc` when the benchmark starts.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;
use warpsmith::{Buffer, Device, Slice, SortKey};

/// Scratch, its size, input, output, length and stream. Returns an error's text, or null.
type SortFn = unsafe extern "C" fn(u64, *mut usize, u64, u64, usize, *mut c_void) -> *const c_char;

pub struct Cub {
    library: Library,
}

impl Cub {
    pub fn build(dev: &Device) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("cub.cu"), include_str!("cub.cu"))?;
        let (major, minor) = dev.limits().compute_capability;
        let status = Command::new("nvcc")
            .args(["-O3", "-std=c++17", "--split-compile=0", "-shared", "-Xcompiler=-fPIC"])
            .args([&format!("-arch=sm_{major}{minor}"), "cub.cu", "-o", "cub.so"])
            .current_dir(&folder)
            .status()
            .context(
                "cannot run nvcc, which builds CUB: put the CUDA toolkit's bin folder on PATH",
            )?;
        ensure!(status.success(), "nvcc could not build CUB ({status})");
        // SAFETY: the library is cub.cu, whose only initialisers are the CUDA runtime's.
        Ok(Self { library: unsafe { Library::new(folder.path().join("cub.so")) }? })
    }

    pub fn version(&self) -> Result<String> {
        // SAFETY: cub.cu defines the function with this signature.
        let number = unsafe { self.library.get::<extern "C" fn() -> c_int>(b"cub_version") }?();
        Ok(format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100))
    }

    /// The scratch memory that sorting `keys` needs.
    pub fn scratch<T: SortKey>(&self, dev: &Device, keys: &Slice<T>) -> Result<Buffer<u8>> {
        let mut bytes = 0;
        // SAFETY: given no scratch, CUB touches no device memory.
        unsafe { self.call(dev, 0, &mut bytes, keys, 0) }?;
        Ok(dev.zeros(bytes.max(1))?)
    }

    /// Queues the sort of `keys` into `sorted`.
    pub fn sort<T: SortKey>(
        &self,
        dev: &Device,
        keys: &Slice<T>,
        sorted: &mut Slice<T>,
        scratch: &mut Slice<u8>,
    ) -> Result<()> {
        assert_eq!(keys.len(), sorted.len());
        // SAFETY: both are borrowed mutably and have these sizes, and the work goes on the stream
        // that will free them.
        unsafe { self.call(dev, scratch.address(), &mut scratch.len(), keys, sorted.address()) }
    }

    /// # Safety
    ///
    /// Unless `scratch` is 0, it must be the device address of `bytes` writable bytes, and `sorted`
    /// that of room for `keys`.
    unsafe fn call<T: SortKey>(
        &self,
        dev: &Device,
        scratch: u64,
        bytes: &mut usize,
        keys: &Slice<T>,
        sorted: u64,
    ) -> Result<()> {
        let stream = dev.cudarc_stream().context("CUB needs a GPU")?;
        stream.context().bind_to_thread()?;
        let name = format!("sort_{}", std::any::type_name::<T>());
        // SAFETY: cub.cu defines every `sort_` function with this signature, for the type it names.
        // The caller vouches for the addresses, and an error's text is a static C string.
        unsafe {
            let sort = self.library.get::<SortFn>(name.as_bytes())?;
            let error =
                sort(scratch, bytes, keys.address(), sorted, keys.len(), stream.cu_stream().cast());
            if !error.is_null() {
                bail!("CUB failed: {}", CStr::from_ptr(error).to_string_lossy());
            }
        }
        Ok(())
    }
}
