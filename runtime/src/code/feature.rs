//! What a kernel can use that not every card has, or that its launch must provide for.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    WarpgroupMultiply,
    TensorMaps,
    Roles,
    WarpgroupBarriers,
    Clusters,
    /// A block reaches into the shared memory of another.
    ClusterMemory,
    TensorCores,
    AsyncCopies,
    Pipelines,
    GridBarriers,
}

impl Feature {
    /// The first compute capability that has it.
    fn first(self) -> (u32, u32) {
        match self {
            Self::GridBarriers => (7, 5),
            Self::TensorCores | Self::AsyncCopies | Self::Pipelines => (8, 0),
            _ => (9, 0),
        }
    }

    pub fn is_on(self, capability: (u32, u32)) -> bool {
        if self == Self::WarpgroupMultiply {
            capability == self.first()
        } else {
            capability >= self.first()
        }
    }

    pub fn cards(self) -> String {
        let (major, minor) = self.first();
        let later = if self == Self::WarpgroupMultiply { "only" } else { "or later" };
        format!("sm_{major}{minor} {later}")
    }

    /// Whether threads have work to do as they start and end, in `exit.h`.
    pub fn needs_exit_guard(self) -> bool {
        self != Self::TensorCores
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WarpgroupMultiply => "the warpgroup multiply",
            Self::TensorMaps => "tensor maps",
            Self::Roles => "roles for warpgroups",
            Self::WarpgroupBarriers => "warpgroup barriers",
            Self::Clusters | Self::ClusterMemory => "clusters",
            Self::TensorCores => "tensor cores' fragments",
            Self::AsyncCopies => "asynchronous copies",
            Self::Pipelines => "pipelines of asynchronous copies",
            Self::GridBarriers => "grid-wide barriers",
        })
    }
}
