//! Every method of std that a kernel can call gives what it gives on the host.

#[macro_use]
mod probe;

mod compare;
mod conversions;
mod edges;
mod floats;
mod founding;
mod idioms;
mod integers;
mod iterators;
mod listing;
mod numbers;
mod observe;
mod options;
mod prelude;
mod slices;
mod text;
mod wrappers;
