//! The sorts, selections and collectives against the standard library.

mod building_blocks;
mod cards;
mod checked;
mod collectives;
mod columns;
mod comparators;
mod compound_keys;
mod device_wide;
mod every_kernel;
mod generic;
mod host_memory;
mod interrupted;
mod keys;
mod long;
mod own_types;
mod plans;
mod quick;
mod refusals;
mod segments;
mod selection;
mod stable;

mod behaviours;
mod case;
mod key_types;
mod oracle;

#[path = "../../benches/sort/distributions.rs"]
mod distributions;
