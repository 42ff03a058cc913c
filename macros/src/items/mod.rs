//! What each macro makes of its item.

mod bounds;
pub mod closure;
mod descriptor;
pub mod device;
pub mod hiders;
mod host_copy;
mod iterators;
pub mod kernel;
pub mod late;
pub mod library;
pub mod module;
mod modules;
mod opaque;
mod signature;
mod template;
pub mod twin;

pub use bounds::device_predicates;
