//! What compiled code and the scheduler know of each other. `cpu.h` declares the same layouts.

use std::ffi::c_void;

use crate::backend::status::Binding;

pub const WARP: usize = 32;

/// Runs the thread that the context describes.
pub type Entry = unsafe extern "C" fn(*mut Context, *const *mut c_void);

/// What the lanes of a warp brought to their last meeting.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    pub values: [u64; WARP],
    pub present: u32,
}

/// Why a thread handed control back.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "compiled code makes the variants")]
pub enum Stop {
    Barrier,
    Warp,
    /// It may be waiting for another thread to write something.
    Poll,
    /// It panicked, or saw that another thread had.
    Exit,
    Returned,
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
    pub shared: *mut u8,
    pub meeting: *const Meeting,
    /// How many threads brought `true` to the last barrier.
    pub barrier_count: u32,
    pub polls: u32,
    /// If not zero, a [`Stop::Poll`] brings a hash of the stack up to here.
    pub stack_top: usize,
    pub yielder: *const c_void,
    pub suspend: unsafe extern "C" fn(*const c_void, Stop, u32, u64),
}
