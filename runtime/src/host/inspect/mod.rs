//! What a kernel becomes on its way to a GPU.

pub mod dump;
pub mod occupancy;

use std::fmt;

use crate::backend::capability_of;
use crate::backend::cuda::{self, Nvrtc};
use crate::code::Program;
use crate::error::{Error, Result};
use crate::host::Launch;

/// A kernel as compiled for one architecture, from [`Launch::inspect`]. It displays as a table of
/// what the kernel needs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Inspection {
    /// The kernel's Rust name.
    pub kernel: &'static str,
    /// Its name in the machine code, which NVIDIA's tools show.
    pub symbol: String,
    /// The architecture, such as `sm_90`.
    pub target: String,
    /// The CUDA C++ that NVRTC compiled.
    pub cuda_source: String,
    /// The PTX that NVRTC made of it.
    pub ptx: String,
    /// The machine code.
    pub cubin: Vec<u8>,
    /// Registers per thread.
    pub registers: u32,
    /// The bytes that its instructions store to local memory for want of registers.
    pub spill_store_bytes: usize,
    /// The bytes that they load back.
    pub spill_load_bytes: usize,
    /// Static shared memory per block. A grid's dynamic shared memory comes on top.
    pub shared_bytes: usize,
    /// Local memory per thread: spills, and arrays that are indexed at run time.
    pub local_bytes: usize,
    /// Constant memory, without the kernel's arguments.
    pub constant_bytes: usize,
}

impl Launch<'_> {
    /// Compiles the kernel for an architecture such as `sm_90`. This needs NVRTC, but no GPU.
    ///
    /// # Errors
    ///
    /// If NVRTC is missing, does not know the architecture, or refuses the kernel.
    pub fn inspect(&self, target: &str) -> Result<Inspection> {
        Inspection::of(self.program()?, target)
    }
}

impl Inspection {
    pub(in crate::host) fn of(program: &Program, target: &str) -> Result<Self> {
        if capability_of(target).is_none() {
            let problem = format!("`{target}` names no GPU architecture");
            return Err(Error::setup(problem, "give one such as `sm_90`"));
        }
        let code = Nvrtc::get()?.cubin(program, target)?;
        let largest = |unit| code.numbers_before(unit).into_iter().max().unwrap_or(0);
        Ok(Self {
            kernel: program.name,
            symbol: program.entry.clone(),
            target: target.to_owned(),
            cuda_source: cuda::source(program),
            ptx: code.ptx(),
            cubin: code.cubin.clone(),
            registers: largest(" registers") as u32,
            spill_store_bytes: code.numbers_before(" bytes spill stores").iter().sum(),
            spill_load_bytes: code.numbers_before(" bytes spill loads").iter().sum(),
            shared_bytes: largest(" bytes smem"),
            local_bytes: largest(" bytes stack frame").max(largest(" bytes cumulative stack")),
            constant_bytes: code.constant_bytes().unwrap_or(0),
        })
    }

    /// The machine code as text, among comments that name its Rust lines.
    ///
    /// # Errors
    ///
    /// If NVIDIA's `nvdisasm` is missing or too old.
    pub fn sass(&self) -> Result<String> {
        cuda::disassemble(&self.cubin)
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { spill_store_bytes: stored, spill_load_bytes: loaded, .. } = self;
        writeln!(f, "kernel `{}` for {}", self.kernel, self.target)?;
        writeln!(f, "  registers  {}", self.registers)?;
        writeln!(f, "  spills     {stored} bytes stored, {loaded} loaded")?;
        writeln!(f, "  shared     {} bytes", self.shared_bytes)?;
        writeln!(f, "  local      {} bytes", self.local_bytes)?;
        write!(f, "  constant   {} bytes", self.constant_bytes)
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
