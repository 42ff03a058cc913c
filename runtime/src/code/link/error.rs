//! What can go wrong in linking.

use std::fmt;

use crate::code::program::Location;

/// Why a kernel that rustc accepted cannot be made into a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError {
    /// Functions call each other in a circle.
    Recursion {
        /// The functions, with the first one again at the end.
        cycle: Vec<String>,
        /// Where the first is defined.
        at: Location,
    },
    /// A host function hides one of the same name that kernels may call.
    HostFunction {
        /// Its path.
        name: &'static str,
        /// The function that it hides, in words.
        hidden: String,
        /// Where it is called.
        at: Location,
    },
    /// A type's own method, which only the host can call, hides a trait's that kernels may call.
    HostMethod {
        /// The type.
        owner: &'static str,
        /// The name of both methods.
        name: &'static str,
        /// The trait.
        hidden: &'static str,
        /// Where it is called.
        at: Location,
    },
    /// Generic code needs a trait of std that a part of its type has only on the host.
    HostTrait {
        /// That part.
        owner: &'static str,
        /// The trait.
        name: &'static str,
        /// Where the function that needs it is defined.
        at: Location,
    },
    /// A function whose name is spelt as a constructor's is passed as a value.
    NotAConstructor {
        /// Its path.
        name: &'static str,
        /// Where it is passed.
        at: Location,
    },
    /// A function that only returns a kernel's launch is spawned.
    NotAKernel {
        /// Where it is spawned.
        at: Location,
    },
    /// This version of rustc lays out an `Option` in a buffer or an argument in an unknown way.
    OptionLayout {
        /// Where the kernel is defined.
        at: Location,
    },
    /// A kernel uses something, such as roles or clusters, that its options or its spawns rule out.
    Feature {
        /// The kernel that the host launches.
        kernel: &'static str,
        /// What it uses.
        feature: String,
        /// What follows from that.
        problem: &'static str,
        /// Where it is defined.
        at: Location,
    },
    /// A kernel with `fast_math` spawns one without.
    FastMath {
        /// The kernel that the host launches.
        launched: &'static str,
        /// The one that is spawned.
        child: &'static str,
        /// Where it is spawned.
        at: Location,
    },
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recursion { cycle, at } => write!(
                f,
                "{at}: a kernel cannot recurse, but {}; use a loop and an array as its stack",
                cycle.join(" calls ")
            ),
            Self::HostFunction { name, hidden, at } => write!(
                f,
                "{at}: `{name}` is not a #[device] function, and it hides {hidden}; put #[device] on it, or rename one"
            ),
            Self::HostMethod { owner, name, hidden, at } => write!(
                f,
                "{at}: `{owner}::{name}` has no device version, and it hides `{hidden}::{name}`; put #[device] on its `impl`, rename one, or call `{hidden}::{name}` by its path"
            ),
            Self::HostTrait { owner, name, at } => write!(
                f,
                "{at}: `{owner}` has `{name}` only on the host; derive it beside `DeviceType`, or put #[device] on its `impl` and give the type the bounds of that"
            ),
            Self::NotAConstructor { name, at } => write!(
                f,
                "{at}: `{name}` is named with a capital but is no constructor; give it a lowercase name and #[device]"
            ),
            Self::NotAKernel { at } => {
                write!(
                    f,
                    "{at}: only a #[kernel] can be spawned, not a host function that calls one"
                )
            }
            Self::OptionLayout { at } => write!(
                f,
                "{at}: this version of rustc lays out an `Option` in the kernel's data in an unknown way; use an enum with a `#[repr]` for it"
            ),
            Self::Feature { kernel, feature, problem, at } => {
                write!(f, "{at}: kernel `{kernel}` uses {feature}, {problem}")
            }
            Self::FastMath { launched, child, at } => write!(
                f,
                "{at}: `{child}` is compiled together with `{launched}`, so it needs `fast_math` too"
            ),
        }
    }
}

impl std::error::Error for LinkError {}
