//! What users call, and the checks of their requests.

pub mod along_axis;
pub mod by_ord;
pub mod columns;
#[allow(missing_docs, reason = "public only for the macros")]
pub mod compound;
mod host_memory;
pub mod key;
mod merging;
mod methods;
pub mod order;
pub mod search;
pub mod segmented;
pub mod select;
pub mod sortable;
