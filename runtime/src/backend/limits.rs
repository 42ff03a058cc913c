//! What a device allows.

use crate::code::Program;
use crate::error::{Error, Result};

const KIB: usize = 1 << 10;

/// What a device allows. The CPU device enforces those of a card, so that a kernel which runs
/// there also fits the card.
///
/// ```
/// use warpsmith::prelude::*;
///
/// let t4 = Device::cpu_with(Limits::T4)?;
/// assert_eq!(t4.limits().target(), "sm_75");
/// assert!(t4.zeros::<u8>(17 << 30).is_err());
/// # warpsmith::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// The architecture: `(9, 0)` is `sm_90`.
    pub compute_capability: (u32, u32),
    /// The number of streaming multiprocessors.
    pub multiprocessors: u32,
    /// The most threads in a block.
    pub threads_per_block: u32,
    /// The most threads that a multiprocessor runs at once.
    pub threads_per_multiprocessor: u32,
    /// The most blocks that a multiprocessor runs at once.
    pub blocks_per_multiprocessor: u32,
    /// The most shared memory of a block, static and dynamic together.
    pub shared_bytes_per_block: usize,
    /// The shared memory that the blocks on one multiprocessor divide among them.
    pub shared_bytes_per_multiprocessor: usize,
    /// The size of the card's memory, which no allocation can exceed.
    pub memory_bytes: usize,
}

impl Limits {
    /// A Tesla T4, of the oldest architecture that is supported.
    pub const T4: Self = Self::card((7, 5), 40, [1024, 16], [64, 64], 16);
    /// An A100.
    pub const A100: Self = Self::card((8, 0), 108, [2048, 32], [163, 164], 80);
    /// An H100, which the CPU device follows by default.
    pub const H100: Self = Self::card((9, 0), 132, [2048, 32], [227, 228], 80);
    /// A GeForce RTX 5090.
    pub const RTX_5090: Self = Self::card((12, 0), 170, [1536, 24], [99, 100], 32);

    /// Between them, these have every size of a block's shared memory from `sm_75` to `sm_120`.
    pub(crate) const CARDS: [Self; 4] = [Self::T4, Self::A100, Self::H100, Self::RTX_5090];

    /// The largest extents of a block, on every card.
    pub const BLOCK_DIM: [u32; 3] = [1024, 1024, 64];
    /// The largest extents of a grid, on every card.
    pub const GRID_DIM: [u32; 3] = [i32::MAX as u32, 65535, 65535];
    /// The most memory in a kernel's `shared::array`s, on every card.
    pub const STATIC_SHARED_BYTES: usize = 48 * KIB;
    /// The most memory in a thread's local variables, on every card.
    pub const LOCAL_BYTES: usize = 512 * KIB;
    /// The most memory that Warpsmith takes in a kernel's arguments. A slice takes 16 bytes.
    pub const ARGUMENT_BYTES: usize = 4 * KIB;

    const fn card(
        compute_capability: (u32, u32),
        multiprocessors: u32,
        [threads_per_multiprocessor, blocks_per_multiprocessor]: [u32; 2],
        [block_kib, multiprocessor_kib]: [usize; 2],
        memory_gib: usize,
    ) -> Self {
        Self {
            compute_capability,
            multiprocessors,
            threads_per_block: 1024,
            threads_per_multiprocessor,
            blocks_per_multiprocessor,
            shared_bytes_per_block: block_kib * KIB,
            shared_bytes_per_multiprocessor: multiprocessor_kib * KIB,
            memory_bytes: memory_gib << 30,
        }
    }

    /// The architecture as compilers name it, such as `sm_90`.
    pub fn target(&self) -> String {
        format!("sm_{}{}", self.compute_capability.0, self.compute_capability.1)
    }

    pub(crate) fn check_static_shared(kernel: &'static str, bytes: usize) -> Result<()> {
        let resource = "bytes of static shared memory (`shared::slice` can have more)";
        within_limit(kernel, resource, bytes as u128, Self::STATIC_SHARED_BYTES as u128)
    }
}

/// An error that names what the program uses and a card of this compute capability lacks.
pub fn check_features(program: &Program, capability @ (major, minor): (u32, u32)) -> Result<()> {
    let Some(feature) = program.lacks(capability) else { return Ok(()) };
    let (cards, target) = (feature.cards(), format!("sm_{major}{minor}"));
    Err(Error::Unsupported { kernel: program.name, feature: feature.to_string(), cards, target })
}

/// The compute capability of an architecture such as `sm_90` or `sm_90a`.
pub fn capability_of(target: &str) -> Option<(u32, u32)> {
    let number: u32 = target.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()?;
    Some((number / 10, number % 10))
}

/// An error that names the limit, if `needed` exceeds it.
pub fn within_limit(
    kernel: &'static str,
    resource: &'static str,
    needed: u128,
    limit: u128,
) -> Result<()> {
    if needed > limit {
        return Err(Error::Limit { kernel, resource, needed, limit });
    }
    Ok(())
}
