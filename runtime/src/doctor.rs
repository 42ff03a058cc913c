//! Says what this machine has of what Warpsmith needs, and how to fix the rest.

use std::fmt;

use crate::backend::cpu::cxx::Compiler;
use crate::backend::cuda::{self, Driver, Nvrtc, nccl};
use crate::backend::{cache, installed};
use crate::{Device, Error, Result, kernel};

/// What [`doctor`] found. It displays as a table, with the fix under each problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The crates, tools and devices. The last is what [`Device::auto`] gives.
    pub pieces: Vec<Piece>,
}

/// One line of a [`Diagnosis`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// Such as `NVRTC` or `cuda:0`.
    pub name: String,
    /// Its version and path, or the problem and its fix.
    pub state: Result<String>,
}

/// Examines the crates, the driver, the compilers and the cache, and runs a kernel on each device.
/// What is missing or mismatched is in the result: this neither fails nor panics.
pub fn doctor() -> Diagnosis {
    let (macros_version, macros_path) = warpsmith_macros::version_and_path!();
    let (version, path) = (env!("CARGO_PKG_VERSION"), env!("CARGO_MANIFEST_DIR"));
    let mut pieces = Vec::new();
    let mut add = |name: &str, state| pieces.push(Piece { name: name.to_owned(), state });
    add("warpsmith", Ok(format!("{version} ({path})")));
    add("warpsmith-macros", Ok(format!("{macros_version} ({macros_path})")));
    add("driver", driver());
    add("NVRTC", nvrtc());
    add("device runtime", cuda::device_runtime().map(|path| path.display().to_string()));
    add("nvdisasm", cuda::disassembler().map(|path| path.display().to_string()));
    add(
        "NCCL",
        nccl::Library::get().map(|nccl| format!("{} ({})", nccl.version, nccl.path.display())),
    );
    add("MPI", mpi());
    add(
        "C++ compiler",
        Compiler::get().map(|cxx| format!("{} ({})", cxx.version, cxx.path.display())),
    );
    add("cache", cache());
    for ordinal in 0..driver().and_then(|_| cuda::gpu_count()).unwrap_or(0) {
        let name = format!("cuda:{ordinal}");
        add(&name, gpu(ordinal));
        if let Err(error) = Device::cuda(ordinal).and_then(runs_a_kernel) {
            add(&name, Err(error));
        }
    }
    add("cpu", Device::cpu().and_then(runs_a_kernel).map(|cpu| cpu.properties().to_string()));
    add(
        "Device::auto()",
        Device::auto().and_then(runs_a_kernel).map(|dev| format!("{dev} runs kernels")),
    );
    Diagnosis { pieces }
}

impl Diagnosis {
    /// Whether [`Device::auto`] gives a device that runs kernels. It may not need every piece.
    pub fn is_healthy(&self) -> bool {
        self.pieces.last().is_some_and(|auto| auto.state.is_ok())
    }
}

fn driver() -> Result<String> {
    // A stub, or a driver that does not start, says more than its version would.
    let (count, driver) = (cuda::gpu_count()?, Driver::recent()?);
    let (path, (major, minor)) = (driver.path.display(), driver.version);
    if count == 0 {
        let problem = format!("the driver for CUDA {major}.{minor} ({path}) finds no GPU");
        return Err(Error::setup(problem, "check `nvidia-smi` and CUDA_VISIBLE_DEVICES"));
    }
    Ok(format!("CUDA {major}.{minor} ({path})"))
}

fn nvrtc() -> Result<String> {
    let nvrtc = Driver::recent().map_or_else(|_| Nvrtc::get(), Driver::nvrtc)?;
    let (major, minor) = nvrtc.version();
    Ok(format!("{major}.{minor} ({})", nvrtc.path().display()))
}

/// A program with the feature `mpi` is linked with the library, so what it can lack is the launcher.
fn mpi() -> Result<String> {
    let fix = "install Open MPI or MPICH, such as Debian's `openmpi-bin`, and to build also `libopenmpi-dev` and `libclang-dev`";
    let launcher = installed::program("mpirun").ok_or_else(|| {
        Error::setup("`mpirun`, which starts the ranks of `Group::from_mpi`, was not found", fix)
    })?;
    #[cfg(feature = "mpi")]
    let library = mpi::environment::library_version().unwrap_or_default();
    #[cfg(not(feature = "mpi"))]
    let library = "unused without the feature `mpi`";
    Ok(format!(
        "{} ({})",
        library.split([',', '\n']).next().unwrap_or_default(),
        launcher.display()
    ))
}

fn gpu(ordinal: usize) -> Result<String> {
    let gpu = cuda::describe(ordinal)?;
    Ok(match Nvrtc::get().map(|nvrtc| nvrtc.compiled_for(&gpu.limits)) {
        Ok(older) if older != gpu.limits => {
            format!("{gpu}; newer than NVRTC, so the driver compiles PTX for {}", older.target())
        }
        _ => gpu.to_string(),
    })
}

fn cache() -> Result<String> {
    let Some(folder) = cache::folder()? else { return Ok("off".into()) };
    let path = folder.path.display();
    let files = folder.new_file(&[]).map(drop).and_then(|()| folder.files()).map_err(|error| {
        Error::setup(
            format!("{path} cannot be written, so each process compiles anew: {}", error.kind()),
            "set WARPSMITH_CACHE to a folder that can",
        )
    })?;
    let mib = files.iter().map(|(_, file)| file.len()).sum::<u64>() as f64 / f64::from(1 << 20);
    Ok(format!("{mib:.1} of {} MiB ({path})", folder.limit_bytes >> 20))
}

#[kernel]
fn trial(x: &mut [u32]) {
    x[0] *= 6;
}

fn runs_a_kernel(device: Device) -> Result<Device> {
    let mut x = device.upload(&[7])?;
    trial(&mut x).launch(&device, crate::Grid::new(1, 1))?;
    match x.to_vec()?[0] {
        42 => Ok(device),
        wrong => Err(Error::setup(
            format!("a kernel on the {device} made {wrong} of 7 * 6"),
            "reinstall its compiler and driver",
        )),
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|Piece { name, state }| match state {
            Ok(found) => writeln!(f, "{name:17} {found}"),
            Err(Error::Setup { problem, fix }) => {
                writeln!(f, "{name:17} problem: {problem}\n{:17} fix: {fix}", "")
            }
            Err(error) => writeln!(f, "{name:17} problem: {error}"),
        })
    }
}
