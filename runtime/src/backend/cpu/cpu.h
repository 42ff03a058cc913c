// What the rest of the prelude needs from a GPU, on a CPU. Each thread is a coroutine, and a block
// stays on one thread of the operating system.

#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __grid_constant__

// For a function whose accesses the checking mode need not hear of.
#ifdef __clang__
#define WS_UNSEEN __attribute__((disable_sanitizer_instrumentation))
#else
#define WS_UNSEEN __attribute__((no_sanitize("thread")))
#endif

// Tells the checking mode of an access that such a function makes.
#define WS_REPORT(event, place, bytes)

#define WS_EXPORT extern "C" __attribute__((visibility("default")))
#define WS_ENTRY(entry)                                                   \
  WS_EXPORT void ws_run_thread(ws::Context* context, void** arguments) {  \
    ws::context = context;                                                \
    ws::call(entry, arguments);                                           \
  }                                                                       \
  WS_EXPORT usize ws_static_shared_bytes() { return ws::static_shared_bytes; }    \
  WS_EXPORT usize ws_shared_bytes_of(usize kernel) { return ws::shared_bytes_of[kernel]; }

// The linker's names for the two ends of this library.
extern "C" __attribute__((visibility("hidden"))) u8 __ehdr_start[], _end[];

namespace ws {

struct Status;
struct Binding {
  Status* status;
  u64 kernel, spawns;
};

struct Dim3 { u32 x, y, z; };

// What the lanes of a warp brought to their last meeting.
struct Meeting {
  u64 values[32];
  u32 present;
};

enum class Stop : u32 { Barrier, Warp, WarpSync, Warpgroup, Cluster, Grid, Poll, Exit, End };
enum class Event : u32 {
  Read, Write, AtomicRead, AtomicWrite, AtomicUpdate, Acquire, Release, BlockFence, Iteration, Padded,
  CopyTo, CopiesEnd, StoreFrom, StoresEnd,
};

// For check/hooks.h.
struct Checking {
  const void* checker;
  void (*note)(const void* checker, u32 rank, Event event, const u8* place, usize bytes, u32 code);
  const u8* stacks;
  usize stacks_bytes;
  u32 writes;
};

namespace spawn {
struct Request;
}

struct Call;

// The running thread. context.rs declares the same layout.
struct Context {
  Binding binding;
  Dim3 thread_idx, block_idx, block_dim, grid_dim;
  u32 rank, shared_bytes;
  // From a block's shared memory to the next one's in its cluster.
  usize shared_stride;
  u8 *static_shared, *dynamic_shared;
  const Meeting* meeting;
  const Call* call;
  u32 barrier_count, polls, iterations, polls_at_last_pause;
  // Set only while the scheduler suspects that the block is stuck.
  const u8* stack_top;
  const void* yielder;
  void (*suspend)(const void* yielder, Stop why, u32 site, u64 value);
  Checking checking;
  const void* spawn_queue;
  void (*spawn)(const void* spawn_queue, spawn::Request* request);
};

static thread_local Context* context;
static usize static_shared_bytes, shared_bytes_of[WS_KERNELS];

// A call that the running thread is in, for `WS_CALL`. context.rs declares the same layout.
struct Call {
  const Call* outer;
  u32 site, number;

  WS_UNSEEN Call(u32 site, u32 number) : outer(context->call), site(site), number(number) { context->call = this; }
  WS_UNSEEN void leave() { context->call = outer; }
  template <class T> T returns(T result) { return leave(), result; }
};

inline Binding binding() { return context->binding; }
inline Dim3 thread_idx() { return context->thread_idx; }
inline Dim3 block_idx() { return context->block_idx; }
inline Dim3 block_dim() { return context->block_dim; }
inline Dim3 grid_dim() { return context->grid_dim; }
inline void assume_block_size(u32) {}

inline u32 load_fresh(const u32* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
inline u32 load_cached(const u32* word) { return load_fresh(word); }
inline void store_fresh(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }
inline u32 exchange(u32* word, u32 value) { return __atomic_exchange_n(word, value, __ATOMIC_RELAXED); }
inline u64 fetch_add(u64* word, u64 value) { return __atomic_fetch_add(word, value, __ATOMIC_RELAXED); }

// Hands control to the scheduler.
inline const Context& stop(Stop why, u32 site, u64 value) {
  Context& self = *context;
  self.suspend(self.yielder, why, site, value);
  // The checking mode may have run another block meanwhile.
  context = &self;
  return self;
}

#ifdef WS_EXIT_GUARD
inline void on_exit(bool is_panic);
#else
inline void on_exit(bool) {}
#endif

[[noreturn]] inline void exit_thread(bool is_panic = true) {
  if (!is_panic) on_exit(false);
  stop(is_panic ? Stop::Exit : Stop::End, 0, 0);
  __builtin_unreachable();
}

// Not inlined, or the count could stay in a register, and pass for progress.
WS_UNSEEN static __noinline__ bool is_time_to_pause() { return ++context->polls % 64 == 0; }

WS_UNSEEN static __noinline__ u64 hash_stack() {
  u64 hash = context->rank;
  auto word = (const volatile u64*)__builtin_frame_address(0);
  for (; (const volatile u8*)word < context->stack_top; word++) {
    hash = (hash ^ hash >> 29 ^ *word) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

// Lets other threads run. The hash of this thread's variables tells the scheduler a loop that gets
// nowhere from one that is merely long, as does any change in `progress`.
static __noinline__ void pause_with_hash(u64 progress) {
  __builtin_unwind_init();  // Puts the registers on the stack.
  stop(Stop::Poll, 0, context->stack_top ? hash_stack() + progress : 0);
  asm volatile("" ::: "memory");
}

WS_UNSEEN static __noinline__ void wipe_stack() {
  volatile u64 words[32];
  for (u32 i = 0; i < 32; i++) words[i] = 0;
}

// What earlier calls left in the gaps of the next frame must not pass for progress.
inline __attribute__((always_inline)) void pause(u64 progress = 0) {
  wipe_stack();
  pause_with_hash(progress);
}

// Lets other threads run now and then, in a loop whose atomics have not. Its progress may lie in
// memory, so only the checker, which counts writes, can find it stuck. The count is prime, so that
// it does not always fall on the same thread. Says whether that time has come.
WS_UNSEEN static __noinline__ bool count_iteration() {
  Context& self = *context;
  if (++self.iterations % 4093) return false;
  if (self.polls == self.polls_at_last_pause) {
    if (Checking& checking = self.checking; checking.checker) {
      u32 code = (const u8*)__builtin_return_address(0) - 1 - __ehdr_start;
      checking.note(checking.checker, self.rank, Event::Iteration, nullptr, 0, code);
      pause(checking.writes);
    } else {
      pause(self.iterations);
    }
  }
  self.polls_at_last_pause = self.polls;
  return true;
}

template <class T>
inline T read_argument(const void* from) {
  struct Bytes { u8 bytes[sizeof(T)]; };
  return __builtin_bit_cast(T, *(const Bytes*)from);
}

template <class... Parameters>
inline void call(void (*kernel)(Parameters...), void** arguments) {
  // Braces evaluate from left to right, which the parentheses of a call need not.
  struct Call {
    Call(void (*kernel)(Parameters...), const Parameters&... values) { kernel(values...); }
  };
  Call{kernel, read_argument<Parameters>(*arguments++)...};
}

}  // namespace ws

