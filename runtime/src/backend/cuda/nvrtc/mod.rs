//! Compiles programs for a GPU.

mod errata;
mod library;
mod output;
mod search;

use std::borrow::Cow;
use std::ffi::c_int;
use std::path::Path;
use std::sync::LazyLock;

use self::library::Library;
use self::output::MachineCode;
pub use self::search::fix;
use super::Driver;
use crate::backend::cache::{self, CacheKey};
use crate::backend::refusal::{refusal, too_much_shared};
use crate::backend::{Limits, OnceMap, capability_of, check_features, installed};
use crate::code::{Feature, Program};
use crate::error::{Error, Result};

/// Without `-default-device`, NVRTC takes a generic lambda for a host function.
const LANGUAGE: [&str; 4] = ["-std=c++20", "-default-device", "--device-int128", "-w"];
/// Below sm_100, NVRTC defaults to NVVM 7, which runs `for (x = t; x < n; x++) { if (x < t) break; .. }`
/// only once for an unsigned `x`. Overflow and range checks make just that loop. This undocumented
/// option picks the optimiser that newer targets get.
const OPTIMISER: &str = "-nvvm-version=nvvm-latest";
/// The oldest that is known to be right. An NVRTC can accept that option and ignore it.
const OLDEST_NVVM: u32 = 20;
/// For code that is yet to be linked with the device runtime.
const RELOCATABLE: &str = "-rdc=true";
/// A log of the kernel's needs.
const REPORT: &str = "-Xptxas=-v";
/// NVRTC's own cache would lose that log. It has one from this version on.
const NO_CACHE: (&str, (c_int, c_int)) = ("--no-cache", (12, 9));
/// For NVIDIA's tools. NVRTC then writes the working folder into the PTX, where ptxas stops at a quote.
const LINES: &str = "-lineinfo";
const ARCHITECTURE: &str = "--gpu-architecture=";

const INVALID_OPTION: c_int = 5;
const BUILTINS_MISSING: c_int = 7;

pub struct Nvrtc {
    library: Library,
    identity: String,
    /// By the digests of their cache keys.
    made: OnceMap<u128, MachineCode>,
}

impl Nvrtc {
    pub fn get() -> Result<&'static Self> {
        static NVRTC: LazyLock<Result<Nvrtc>> = LazyLock::new(|| {
            let library = search::find()?;
            let file = installed::fingerprint(&library.path);
            let identity = format!("{:?} {file} {}", library.version, errata::REVISION);
            Ok(Nvrtc { library, identity, made: OnceMap::new() })
        });
        NVRTC.as_ref().map_err(Error::clone)
    }

    /// Refuses a faulty assembler, unless that of a driver of this version can take its place.
    pub fn check_assembler(&self, driver: (c_int, c_int)) -> Result<()> {
        if driver <= errata::LAST_TRUSTED || !self.multiplies_wrongly() {
            return Ok(());
        }
        let ((major, minor), path) = (self.version(), self.path().display());
        Err(Error::setup(
            format!("NVRTC {major}.{minor} ({path}) miscompiles products of odd integers"),
            fix(),
        ))
    }

    pub fn multiplies_wrongly(&self) -> bool {
        errata::multiplies_wrongly(&self.library)
    }

    pub fn version(&self) -> (c_int, c_int) {
        self.library.version
    }

    pub fn path(&self) -> &Path {
        &self.library.path
    }

    /// A GPU's limits, with the compute capability that its kernels are compiled for. That is its own,
    /// or else the newest before it that NVRTC knows, whose PTX the driver can compile.
    pub fn compiled_for(&self, gpu: &Limits) -> Limits {
        let known = self.library.architectures.iter().flatten().copied();
        let newest = known.filter(|&known| known <= gpu.compute_capability).max();
        Limits { compute_capability: newest.unwrap_or(gpu.compute_capability), ..*gpu }
    }

    /// What the driver is to load on a GPU that acts as `card`: a CUBIN, or PTX that ends in a NUL. PTX is assembled here
    /// too, so that a kernel which is refused gets the same error on every GPU.
    pub fn image(&self, program: &Program, card: &Limits, gpu: &Limits) -> Result<Cow<'_, [u8]>> {
        let (target, driver) = (self.compiled_for(card), Driver::recent()?.version);
        let machine = self.compiled_for(gpu);
        let code = match target.compute_capability == gpu.compute_capability {
            true => self.cubin(program, &target.target())?,
            false => self.compile(program, &target.target(), "", &machine.target())?,
        };
        // A driver runs the machine code of a later minor version, but does not link it.
        let is_later = self.version() > driver;
        let is_usable =
            machine.compute_capability == gpu.compute_capability && !(is_later && program.spawns());
        if is_usable && !self.multiplies_wrongly() {
            return Ok((&code.cubin).into());
        }
        if errata::FAULTY.contains(&driver) {
            let ((major, minor), (a, b), name) = (self.version(), driver, program.name);
            let problem = format!(
                "NVRTC {major}.{minor} leaves kernel `{name}` to the driver's assembler, \
                 which in CUDA {a}.{b} miscompiles products of odd integers"
            );
            return Err(Error::setup(problem, fix()));
        }
        Ok(match is_later {
            true => {
                output::for_driver(&String::from_utf8_lossy(&code.ptx), driver).into_bytes().into()
            }
            false => (&code.ptx).into(),
        })
    }

    /// Machine code for a `target` such as `sm_90`, which becomes `sm_90a` if the program may need that.
    pub fn cubin(&self, program: &Program, target: &str) -> Result<&MachineCode> {
        let is_specific = program.uses(Feature::WarpgroupMultiply)
            || program.uses(Feature::Roles)
            || program.has_ptx && !program.spawns();
        let has_variant = capability_of(target).is_some_and(|(major, _)| major >= 9);
        let is_plain = target.ends_with(|last: char| last.is_ascii_digit());
        let suffix = if is_specific && has_variant && is_plain { "a" } else { "" };
        self.compile(program, target, suffix, target)
    }

    /// The PTX is for `target`, and the machine code for `machine`, which can be a later one.
    fn compile(
        &self,
        program: &Program,
        target: &str,
        suffix: &str,
        machine: &str,
    ) -> Result<&MachineCode> {
        capability_of(target).map_or(Ok(()), |capability| check_features(program, capability))?;
        let floats = if program.fast_math { "--use_fast_math" } else { "--fmad=false" };
        let architecture = format!("{ARCHITECTURE}{target}{suffix}");
        let chosen = [OPTIMISER, floats, &architecture];
        let linking: &[&str] = if program.spawns() { &[RELOCATABLE] } else { &[] };
        let folder = std::env::current_dir().unwrap_or_default();
        let lines: &[&str] = if folder.to_string_lossy().contains('"') { &[] } else { &[LINES] };
        let caching: &[&str] = if self.version() < NO_CACHE.1 { &[] } else { &[NO_CACHE.0] };
        let options = &[&LANGUAGE[..], lines, &[REPORT], caching, &chosen, linking].concat();
        let source = &super::source(program);
        let key = CacheKey {
            kernel: program.name,
            compiler: &self.identity,
            target: machine,
            options,
            source,
        };
        let run = |source: &str, options: &[&str]| match self.library.run(source, options) {
            (0, outputs) => self.check_optimiser(&outputs[1]).map(|()| outputs),
            (code, outputs) => Err(self.explain(program, target, code, &outputs.into())),
        };
        let compile = || {
            let outputs = run(source, options)?;
            let ptx = String::from_utf8_lossy(&outputs[1]);
            let ptx = match errata::widen_compared_extrema(&ptx) {
                None if machine == target => return Ok(outputs),
                widened => widened.unwrap_or(ptx.into_owned()),
            };
            let for_machine = format!("{ARCHITECTURE}{machine}{suffix}");
            let [cubin, _, log] = run(&errata::as_source(&ptx), &for_ptx(options, &for_machine))?;
            Ok([cubin, ptx.into_bytes(), log])
        };
        self.made.get_or_make(key.digest(), || cache::get_or_compile(key, compile).map(Into::into))
    }

    fn check_optimiser(&self, ptx: &[u8]) -> Result<()> {
        let optimiser = match output::nvvm_version(ptx) {
            Some(OLDEST_NVVM..) => return Ok(()),
            Some(old) => format!("NVVM {old}, which miscompiles some loops"),
            None => "an unknown optimiser".into(),
        };
        let ((major, minor), path) = (self.version(), self.path().display());
        Err(Error::setup(
            format!("NVRTC {major}.{minor} ({path}) compiles with {optimiser}"),
            fix(),
        ))
    }

    fn explain(&self, program: &Program, target: &str, code: c_int, made: &MachineCode) -> Error {
        let mut log = made.log();
        let compiler = format!("NVRTC {}.{}", self.version().0, self.version().1);
        let first_line = log.lines().next().unwrap_or_default().trim();
        if code == INVALID_OPTION {
            return Error::setup(
                format!("{compiler} cannot compile for {target} ({first_line})"),
                "set WARPSMITH_NVRTC to the NVRTC of a CUDA release that supports this GPU",
            );
        }
        if code == BUILTINS_MISSING {
            return Error::setup(format!("{compiler} is incomplete ({first_line})"), fix());
        }
        let shared = too_much_shared(program, &log);
        if let Some((file, line)) = made.refused_rust_line() {
            log += &format!("{file}:{line}: note: that PTX is from here\n");
        }
        shared.unwrap_or_else(|| refusal(program, format!("{compiler} for {target}"), log))
    }
}

/// The options of a second pass, which assembles the PTX that the first has made with these.
fn for_ptx<'a>(options: &[&'a str], architecture: &'a str) -> Vec<&'a str> {
    Vec::from_iter(options.iter().map(|&option| match option {
        // The PTX has its lines already.
        LINES => "-Xptxas=-lineinfo",
        _ if option.starts_with(ARCHITECTURE) => architecture,
        _ => option,
    }))
}
