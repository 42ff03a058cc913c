//! CUB's algorithms, built with `nvcc` when the benchmark first needs them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;
use warpsmith::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::Options;

/// A function template of cub.cu, and the type that it is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Algorithm(pub &'static str, pub &'static str);

impl Algorithm {
    /// Whether its result is left in its input.
    pub fn is_in_place(self) -> bool {
        self.0 == "merge_sort"
    }
}

/// cub.cu declares the same.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Call {
    pub scratch: u64,
    pub scratch_bytes: usize,
    pub stream: *mut c_void,
    pub len: usize,
    pub input: u64,
    pub output: u64,
    pub second_input: u64,
    pub second_output: u64,
    pub bits: usize,
    pub segments: usize,
    pub offsets: u64,
    pub count: u64,
}

/// What some sorts are told about their keys.
#[derive(Clone, Copy, Default)]
pub struct Told<'a> {
    /// How many low bits matter, if not all do.
    pub bits: Option<u32>,
    pub offsets: Option<&'a Slice<u32>>,
}

/// The memory that an algorithm works on. Values and a count go in the second slices.
pub struct Operands<'a, T> {
    pub input: &'a mut Slice<T>,
    pub output: &'a mut Slice<T>,
    pub second_input: &'a Slice<u32>,
    pub second_output: &'a mut Slice<u32>,
    pub told: Told<'a>,
}

type Run = unsafe extern "C" fn(&mut Call) -> *const c_char;

pub struct Cub {
    /// Each with its entry, whose look-up must not count as CUB's time.
    libraries: BTreeMap<Algorithm, (Library, Run)>,
}

impl Cub {
    /// Builds them all at once, each by itself, unless an earlier run has left them.
    pub fn build(dev: &Device, algorithms: BTreeSet<Algorithm>, options: &Options) -> Result<Self> {
        thread::scope(|scope| {
            let start = |algorithm| (algorithm, scope.spawn(move || load(dev, algorithm, options)));
            let builds: Vec<_> = algorithms.into_iter().map(start).collect();
            let libraries =
                builds.into_iter().map(|(name, build)| Ok((name, build.join().unwrap()?)));
            Ok(Self { libraries: libraries.collect::<Result<_>>()? })
        })
    }

    /// Nothing if no algorithm was built.
    pub fn version(&self) -> Result<Option<String>> {
        let Some((library, _)) = self.libraries.values().next() else { return Ok(None) };
        // SAFETY: cub.cu defines the functions with this signature.
        let get =
            |name: &str| unsafe { library.get::<extern "C" fn() -> c_int>(name) }.map(|f| f());
        let (cub, cuda) = (get("cub_version")?, get("cuda_version")?);
        let cub = format!("{}.{}.{}", cub / 100_000, cub / 100 % 1000, cub % 100);
        Ok(Some(format!("CUDA {}.{}, CUB {cub}", cuda / 1000, cuda % 1000 / 10)))
    }

    /// Queues an algorithm and gives the scratch that it needs. Given no scratch, it only gives that.
    ///
    /// # Safety
    ///
    /// `T` is the algorithm's type, and the operands have the lengths and contents that it expects.
    pub unsafe fn run<T>(
        &self,
        algorithm: Algorithm,
        operands: Operands<T>,
        scratch: Option<&mut Slice<u8>>,
    ) -> Result<usize> {
        let Operands { input, output, second_input, second_output, told } = operands;
        let call = Call {
            len: input.len(),
            input: input.address(),
            output: output.address(),
            second_input: second_input.address(),
            second_output: second_output.address(),
            bits: told.bits.map_or(8 * size_of::<T>(), |bits| bits as usize),
            segments: told.offsets.map_or(0, |offsets| offsets.len() - 1),
            offsets: told.offsets.map_or(0, Slice::address),
            ..Call::default()
        };
        // SAFETY: the caller vouches for the operands.
        unsafe { self.call(input.device(), algorithm, call, scratch) }
    }

    /// [`run`](Self::run) with the operands' addresses. It fills in the stream and the scratch.
    ///
    /// # Safety
    ///
    /// As for `run`, and the operands are this device's.
    pub unsafe fn call(
        &self,
        dev: &Device,
        algorithm: Algorithm,
        mut call: Call,
        scratch: Option<&mut Slice<u8>>,
    ) -> Result<usize> {
        ensure!(
            algorithm.0 == "sort_keys" || call.len <= i32::MAX as usize,
            "this case's peer is built for at most {} elements; try --no-peers",
            i32::MAX
        );
        let stream = dev.cudarc_stream().context("CUB needs a GPU")?;
        stream.context().bind_to_thread()?;
        call.stream = stream.cu_stream().cast();
        if let Some(scratch) = scratch {
            (call.scratch, call.scratch_bytes) = (scratch.address(), scratch.len());
        }
        // SAFETY: the caller vouches for the operands, the work goes on the stream that will free
        // them, and an error's text is static.
        unsafe {
            let error = self.libraries[&algorithm].1(&mut call);
            if !error.is_null() {
                bail!("CUB failed: {}", CStr::from_ptr(error).to_string_lossy());
            }
        }
        Ok(call.scratch_bytes)
    }
}

fn load(
    dev: &Device,
    Algorithm(name, element): Algorithm,
    Options { peers: folder, cccl, .. }: &Options,
) -> Result<(Library, Run)> {
    const NO_NVCC: &str =
        "cannot run nvcc, which builds CUB: put the CUDA toolkit's bin folder on PATH";
    // Without unique symbols, the libraries do not share what CUB remembers of its kernels.
    const FLAGS: [&str; 4] = ["-O3", "-std=c++17", "-shared", "-Xcompiler=-fPIC,-fno-gnu-unique"];
    let source = format!("#define BENCHMARK {name}<{element}>\n{}", include_str!("cub.cu"));
    let nvcc = Command::new("nvcc").arg("--version").output().context(NO_NVCC)?.stdout;
    let cccl = cccl.as_deref().map(std::path::absolute).transpose()?;
    let version = cccl.as_ref().map_or(Ok(Vec::new()), |cccl| {
        let header = cccl.join("cub/version.cuh");
        fs::read(&header).with_context(|| format!("cannot read {}", header.display()))
    })?;
    let key = xxh3_64(&[source.as_bytes(), FLAGS.concat().as_bytes(), &nvcc, &version].concat());
    let target = dev.limits().target();
    let library =
        std::path::absolute(folder)?.join(format!("{name}-{element}-{target}-{key:016x}.so"));
    if !library.exists() {
        let cannot_write = || format!("cannot write in {}; try --peers", folder.display());
        fs::create_dir_all(folder).with_context(cannot_write)?;
        let work = tempfile::tempdir_in(folder).with_context(cannot_write)?;
        fs::write(work.path().join("cub.cu"), source)?;
        let status = Command::new("nvcc")
            .args(FLAGS)
            .args(cccl.iter().flat_map(|cccl| ["-I".as_ref(), cccl.as_os_str()]))
            .args([&format!("-arch={target}"), "cub.cu", "-o", "cub.so"])
            .current_dir(&work)
            .status()
            .context(NO_NVCC)?;
        ensure!(status.success(), "nvcc could not build CUB ({status})");
        fs::rename(work.path().join("cub.so"), &library)?;
    }
    // SAFETY: the library is cub.cu, whose only initialisers are the CUDA runtime's, and which
    // defines the function with this signature.
    unsafe {
        let library = Library::new(library)?;
        let run = *library.get::<Run>("run")?;
        Ok((library, run))
    }
}
