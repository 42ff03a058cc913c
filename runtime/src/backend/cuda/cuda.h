// What the rest of the prelude needs from a GPU.

#define WS_ENTRY(entry)

// Roles have no calls. After one that returns, ptxas waits for each instruction of a warpgroup's multiply. And it lets
// one that does not return use registers which the producer has given up, and that ends the context.
#ifdef WS_USES_Roles
#undef __noinline__
#define __noinline__ __forceinline__
#endif

namespace ws {
struct Status;
struct Binding {
  Status* status;
  u64 kernel, spawns;
};
}  // namespace ws

// The host fills this in when it loads the module.
__constant__ ws::Binding ws_binding;

namespace ws {

struct Dim3 { u32 x, y, z; };

WS_FN Binding binding() { return ws_binding; }
WS_FN Dim3 thread_idx() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
WS_FN Dim3 block_idx() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
WS_FN Dim3 block_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
WS_FN Dim3 grid_dim() { return {gridDim.x, gridDim.y, gridDim.z}; }

// The launch has checked this. Knowing it, the compiler drops bounds checks on a thread's index.
WS_FN void assume_block_size(u32 threads) {
  __builtin_assume(threadIdx.x < threads);
  __builtin_assume(blockDim.x * blockDim.y * blockDim.z == threads);
}

WS_FN u32 load_cached(const u32* word) { return __ldca(word); }
WS_FN u32 load_fresh(const u32* word) { return *(const volatile u32*)word; }
WS_FN u64 load_fresh(const u64* word) { return *(const volatile u64*)word; }
WS_FN void store_fresh(u64* word, u64 value) { *(volatile u64*)word = value; }
WS_FN u32 exchange(u32* word, u32 value) { return atomicExch(word, value); }
WS_FN u64 fetch_add(u64* word, u64 value) { return atomicAdd(word, value); }

// exit.h defines these. Whatever waits for the whole block calls the second first.
#ifdef WS_EXIT_GUARD
WS_FN void on_exit(bool is_panic);
WS_FN void on_barrier();
#else
WS_FN void on_exit(bool) {}
WS_FN void on_barrier() {}
#endif

// `trap` would kill the context. Barriers and warp operations do not wait for a thread that exits.
[[noreturn]] WS_FN void exit_thread(bool is_panic = true) {
  on_exit(is_panic);
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

}  // namespace ws

