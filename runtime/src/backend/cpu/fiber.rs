//! The coroutines on which a block's threads run.

use std::ffi::c_void;
use std::ptr::null;

use corosensei::stack::{STACK_ALIGNMENT, Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::context::{Context, Entry, Stop};

/// Room for the C library, the dynamic loader and signal handlers below a kernel's own frames. The
/// odd size spreads the tops of the stacks over the cache.
const STACK_MARGIN: usize = (48 << 10) + 320;

/// Where a thread stopped, and the value that it gave to that barrier or warp operation.
#[derive(Clone, Copy)]
pub struct Stopped {
    pub why: Stop,
    pub site: u32,
    pub value: u64,
}

impl Stopped {
    pub const RETURNED: Self = Self { why: Stop::Returned, site: 0, value: 0 };
}

/// The bytes that a fiber needs to run code whose frames take `frame_bytes`.
pub fn stack_size(frame_bytes: usize) -> usize {
    (frame_bytes + STACK_MARGIN).next_multiple_of(STACK_ALIGNMENT)
}

/// A part of one large allocation. Guard pages would use up the process's memory mappings, and
/// the compiler has told us how deep the stack gets.
struct FiberStack {
    limit: StackPointer,
    base: StackPointer,
}

// SAFETY: `Fiber::new` demands memory that is aligned, unshared and large enough.
unsafe impl Stack for FiberStack {
    fn base(&self) -> StackPointer {
        self.base
    }

    fn limit(&self) -> StackPointer {
        self.limit
    }
}

/// Runs one thread after another.
pub struct Fiber {
    coroutine: Coroutine<(), Stopped, (), FiberStack>,
    yielder: *const c_void,
    pub stack_top: usize,
}

impl Fiber {
    /// # Safety
    ///
    /// `stack` is 16-byte aligned and [`stack_size`] long for `entry`, and only this fiber uses it.
    /// It, the `context` and the `arguments` outlive the fiber, and suit `entry`.
    pub unsafe fn new(
        stack: *mut [u8],
        entry: Entry,
        context: *mut Context,
        arguments: *const *mut c_void,
    ) -> Self {
        let limit = StackPointer::new(stack.expose_provenance()).expect("a stack is never null");
        let base = limit.saturating_add(stack.len());
        let coroutine = Coroutine::with_stack(FiberStack { limit, base }, move |yielder, ()| {
            loop {
                // SAFETY: the caller of `new` vouches for all three.
                unsafe {
                    (*context).yielder = std::ptr::from_ref(yielder).cast();
                    entry(context, arguments);
                }
                yielder.suspend(Stopped::RETURNED);
            }
        });
        Self { coroutine, yielder: null(), stack_top: base.get() }
    }

    /// Goes on with the fiber's thread, or starts the context's if the last one has returned.
    ///
    /// # Safety
    ///
    /// `context` is the one given to `new`, and the last thread did not stop with [`Stop::Exit`] or [`Stop::End`].
    pub unsafe fn resume(&mut self, context: *mut Context) -> Stopped {
        // SAFETY: the context is live, and no reference to it is held across the switch.
        unsafe {
            (*context).yielder = self.yielder;
            let result = self.coroutine.resume(());
            self.yielder = (*context).yielder;
            match result {
                CoroutineResult::Yield(stopped) => stopped,
                CoroutineResult::Return(()) => Stopped::RETURNED,
            }
        }
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: nothing on the stack has a destructor.
        unsafe { self.coroutine.force_reset() }
    }
}

/// [`Context::suspend`].
///
/// # Safety
///
/// It is called on a fiber, with that fiber's yielder.
pub unsafe extern "C" fn suspend(yielder: *const c_void, why: Stop, site: u32, value: u64) {
    // SAFETY: the yielder lives at the top of the running fiber's stack.
    unsafe { &*yielder.cast::<Yielder<(), Stopped>>() }.suspend(Stopped { why, site, value });
}
