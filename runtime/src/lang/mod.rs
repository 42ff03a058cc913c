//! What kernels may call: the GPU's own operations, operators, and the twins of std's methods.

pub mod foreign;
pub mod gpu;
pub mod ops;
pub mod random;
pub mod refused;
pub mod shapes;
pub mod statements;
pub mod std;
pub mod std_names;
pub mod tile;
