//! What compiled code and the scheduler know of each other. `cpu.h` declares the same layouts.

use std::ffi::c_void;

use super::children::Request;
use crate::backend::status::Binding;

pub const WARP: usize = 32;

/// Runs the thread that the context describes.
pub type Entry = unsafe extern "C" fn(*mut Context, *const *mut c_void);

/// The values that the lanes of a warp gave to their last shuffle, vote or reduction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    pub values: [u64; WARP],
    pub present: u32,
}

/// A call that a thread is in. It lies on that thread's stack.
#[repr(C)]
pub struct Call {
    pub outer: *const Call,
    pub site: u32,
    /// Tells apart the calls of one function that have the same site.
    pub number: u32,
}

/// Why a thread handed control back.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "compiled code makes the variants")]
pub enum Stop {
    Barrier,
    /// A shuffle, vote or reduction.
    Warp,
    WarpSync,
    /// A warpgroup's multiply, or with the value 1 its barrier.
    Warpgroup,
    Cluster,
    Grid,
    /// It may be waiting for another thread to write something.
    Poll,
    /// It panicked, or saw that another thread had.
    Exit,
    /// It ends without returning, as after its role.
    End,
    Returned,
}

/// What a thread tells the checker that it does.
#[repr(u32)]
#[derive(Clone, Copy)]
#[expect(dead_code, reason = "compiled code makes the variants")]
pub enum Event {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// An atomic read and write in one.
    AtomicUpdate,
    Acquire,
    Release,
    BlockFence,
    /// It has been round a loop many times.
    Iteration,
    /// It uses this memory for values that may have padding. Their size stands in for the code.
    Padded,
    /// It starts an asynchronous copy into this shared memory.
    CopyTo,
    /// It has waited for those.
    CopiesEnd,
    /// It starts a bulk store from this shared memory.
    StoreFrom,
    StoresEnd,
}

/// The part of a [`Context`] that only checked code uses.
#[repr(C)]
pub struct Checking {
    pub checker: *const c_void,
    /// Takes the checker, the thread's rank, the address and length of an access, and its code.
    pub note: unsafe extern "C" fn(*const c_void, u32, Event, usize, usize, u32),
    /// The threads' own memory, which is not checked.
    pub stacks: *const u8,
    pub stacks_bytes: usize,
    pub writes: u32,
}

/// The running thread.
#[repr(C)]
pub struct Context {
    pub binding: Binding,
    pub thread_idx: [u32; 3],
    pub block_idx: [u32; 3],
    pub block_dim: [u32; 3],
    pub grid_dim: [u32; 3],
    pub rank: u32,
    pub shared_bytes: u32,
    pub shared_stride: usize,
    pub static_shared: *mut u8,
    pub dynamic_shared: *mut u8,
    pub meeting: *const Meeting,
    /// The innermost call that may lead to a barrier or a warp operation, or null.
    pub call: *const Call,
    /// How many threads voted `true` at the last barrier.
    pub barrier_count: u32,
    pub polls: u32,
    pub iterations: u32,
    pub polls_at_last_pause: u32,
    /// If not zero, a [`Stop::Poll`] carries a hash of the stack up to here.
    pub stack_top: usize,
    pub yielder: *const c_void,
    pub suspend: unsafe extern "C" fn(*const c_void, Stop, u32, u64),
    pub checking: Checking,
    pub spawn_queue: *const c_void,
    pub spawn: unsafe extern "C" fn(*const c_void, *mut Request),
}
