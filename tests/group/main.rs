//! Groups whose ranks are threads, and processes on NCCL. `examples/mpi` runs the same cases under `mpirun`.

mod cases;
mod nccl;
mod threads;
