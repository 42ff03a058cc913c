//! Groups whose ranks are threads, and processes on NCCL. `examples/mpi` runs the same cases under `mpirun`.

mod cases;
mod nccl;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../runtime/outcomes.rs"]
mod outcomes;
mod threads;
