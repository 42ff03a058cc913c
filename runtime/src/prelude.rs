//! Everything that a program with kernels usually needs: `use warpsmith::prelude::*;`.

pub use crate::{Buffer, Device, Grid, Launch, Limits, Slice};
