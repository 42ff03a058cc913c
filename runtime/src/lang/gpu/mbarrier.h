// Barriers in shared memory, which count arrivals and the bytes of bulk copies. They are in memory of their own
// that no slice reaches, because a GPU faults on one that is misused.

#define WS_HAS_MBARRIERS

namespace ws::mbarrier {

constexpr u32 GROUP = 128, MOST_GROUPS = 8, MOST_STAGES = 32;

// pipeline.h uses these, and pipeline.rs knows their size.
struct Stage {
  u64 full, empty;
  // The first of the threads that load it.
  u32 loader, is_bulk;
  // For each warp, the parity of the last phase for which it did that.
  u8 loaded[32], released[32];
};

struct State {
  u64 groups[MOST_GROUPS];
  Stage stages[MOST_STAGES];
  // How many threads of each warpgroup have ended, and a bit for each warp whose first lane has.
  u32 ended[MOST_GROUPS], ended_warps;
  // For each warpgroup, what its threads must agree on.
  u32 proposals[MOST_GROUPS];
  u32 has_panicked, stages_in_use;
};
WS_FN State& state() { return *shared::allocate<State, MAX<u32>>(); }

#ifdef __CUDACC__

WS_FN u32 address(const void* place) { return __cvta_generic_to_shared(place); }

WS_FN void* at(u32 address) { return __cvta_shared_to_generic(address); }

// The same address, which ptxas then keeps in a register. Otherwise it reads the block's number anew at each use.
WS_FN u32 kept(u32 address) { return __shfl_sync(warp::ALL, address, warp::lane()); }

WS_FN void init(u64& barrier, u32 count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address(&barrier)), "r"(count) : "memory");
}

WS_FN void arrive(u64& barrier) {
  asm volatile("{ .reg .b64 phase; mbarrier.arrive.shared.b64 phase, [%0]; }" ::"r"(address(&barrier)) : "memory");
}

// Whether the last phase of this parity is over. A new barrier has had an odd one.
WS_FN bool has_passed(u64& barrier, u32 parity) {
  u32 has;
#if __CUDA_ARCH__ >= 900
#define WS_TEST "try_wait"
#else
#define WS_TEST "test_wait"
#endif
  asm volatile("{ .reg .pred has; mbarrier." WS_TEST ".parity.shared.b64 has, [%1], %2; selp.u32 %0, 1, 0, has; }"
               : "=r"(has) : "r"(address(&barrier)), "r"(parity) : "memory");
  return has;
}

// Lets bulk copies and the warpgroup multiply see what ordinary stores have left in shared memory.
WS_FN void fence_async() {
#if __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// Looking for a reason to give up slows the warps that are awaited.
constexpr u32 TRIES_PER_LOOK = 64;
WS_FN void yield() {}

#else

WS_FN u32 address(const void* place) { return (const u8*)place - context->static_shared; }
WS_FN void* at(u32 address) { return context->static_shared + address; }
WS_FN u32 kept(u32 address) { return address; }

// The arrivals of a phase, above those of all phases so far modulo twice that.
WS_FN void init(u64& barrier, u32 count) { atomic::write(&barrier, u64(count) << 32); }

WS_FN void arrive(u64& barrier) {
  atomic::fence_block();
  u64 word = atomic::read(&barrier), count = word >> 32;
  atomic::exchange_if(&barrier, word, count << 32 | (u32(word) + 1) % (2 * count));
}

WS_FN bool has_passed(u64& barrier, u32 parity) {
  u64 word = atomic::read(&barrier);
  if (u32(word) / (word >> 32) == parity) return false;
  atomic::fence_block();
  return true;
}

WS_FN void fence_async() {}

constexpr u32 TRIES_PER_LOOK = 1;
inline __attribute__((always_inline)) void yield() {
  exit_if_panicked();
  pause();
}

#endif

// Waits until `is_over()`. It gives up if `is_in_vain()` says that those who could end the wait are gone, or in a deadlock.
// `is_stuck()` says that it is not over, and that no copy in flight will end it.
template <class Over, class InVain, class Stuck>
WS_FN bool wait(Over is_over, InVain is_in_vain, Stuck is_stuck) {
  bool is_long = false;
#pragma unroll 1
  for (u32 tries = 1; __builtin_expect(!is_over(), false); tries++) {
    if (tries % TRIES_PER_LOOK) continue;
    if (!is_long) deadlock::clear_votes();
    bool gives_up = is_in_vain() || is_long && deadlock::is_found(state().ended_warps, is_stuck);
    if (gives_up && (atomic::fence_block(), !is_over())) return false;
    is_long = true;
    yield();
  }
  return true;
}

// A GPU has a barrier after this, and the CPU device runs the first thread first.
WS_FN void set_up() {
  if (thread_rank() != 0) return;
  for (u32 group = 0; group < MOST_GROUPS; group++) {
    init(state().groups[group], GROUP);
    atomic::write(&state().ended[group], 0u);
  }
  atomic::write(&state().ended_warps, 0u);
  atomic::write(&state().has_panicked, 0u);
  atomic::write(&state().stages_in_use, 0u);
  deadlock::set_up();
}

WS_FN void note_exit(bool is_panic) {
  // Not a volatile store, which compute-sanitizer takes for a race.
  if (is_panic) atomic::update<atomic::Op::Or>(ref(state().has_panicked), 1u);
  deadlock::clear_votes();
#ifdef __CUDACC__
  __threadfence_block();
#endif
  atomic::update<atomic::Op::Add>(ref(state().ended[thread_rank() / GROUP]), 1u);
  if (warp::lane() == 0) atomic::update<atomic::Op::Add>(ref(state().ended_warps), 1u << thread_rank() / 32);
}

}  // namespace ws::mbarrier

