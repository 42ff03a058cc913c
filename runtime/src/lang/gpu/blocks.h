// What the blocks of a cluster or of a whole grid do together. exit.h calls the functions for a block's end.

namespace ws {

#ifdef __CUDACC__

struct Exits {
  u32 threads;
  // How many blocks of the cluster have ended, and how many barriers of the grid this one has passed.
  u32 blocks, grid_barriers;
};
__shared__ Exits exits;

WS_FN bool is_last_of_block() {
  __threadfence();
  return atomicAdd(&exits.threads, 1) == block_size() - 1;
}

#endif

namespace cluster {

WS_FN u32 rank() { return block_idx().x % WS_CLUSTER; }

#if __CUDA_ARCH__ >= 900

WS_FN void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

WS_FN Unit sync(Site) { on_barrier(); meet(); return {}; }

template <class T>
WS_FN T* in_block(T* place, u32 block) { return (T*)__cluster_map_shared_rank(place, block); }

// The last thread of a block stays, and passes the others' barriers, for as long as they can reach its memory.
WS_FN void outlive_others() {
  for (u32 block = 0; block < WS_CLUSTER; block++) atomicAdd(in_block(&exits.blocks, block), 1);
  do meet();
  while (load_fresh(&exits.blocks) < WS_CLUSTER);
}

#elif !defined(__CUDACC__)

WS_FN Unit sync(Site site) { stop(Stop::Cluster, site.id, 0); return {}; }

template <class T>
WS_FN T* in_block(T* place, u32 block) { return (T*)((u8*)place + (i64(block) - rank()) * context->shared_stride); }

#else

template <class T> T* in_block(T* place, u32 block);

#endif

template <class T>
WS_FN Slice<T> shared_of(Slice<T> own, u32 block, Site site) {
  if (block >= WS_CLUSTER) fail(site, "there is no block {} in a cluster of {}", block, WS_CLUSTER);
  if (own.len == 0) return own;
  if (!shared::is_own(own.data)) fail(site, "the slice is not in this block's shared memory");
#ifdef WS_CHECKING
  check::holds(in_block(own.data, block), own.len);
#endif
  return {in_block(own.data, block), own.len};
}

}  // namespace cluster

namespace grid {

#ifdef __CUDACC__

// From its low bits up, it counts the blocks that wait, those that have ended, and the barriers passed.
// The last block to end clears it.
__device__ u64 barrier;
constexpr u64 WAITING = 1, ENDED = 1 << 20, PASSED = ENDED * ENDED;

// Adds this block to a count, and lets the waiting ones go if it was the last. Gives the new value.
WS_FN u64 arrive(u64 count) {
  __threadfence();
  u64 word = fetch_add(&barrier, count) + count, waiting = word % ENDED;
  if (waiting + word / ENDED % ENDED == grid_size()) {
    __threadfence();
    fetch_add(&barrier, waiting ? PASSED - waiting : 0 - word);
  }
  return word;
}

WS_FN void leave() { arrive(ENDED); }

WS_FN Unit sync(Site) {
  u32 passed = load_fresh(&exits.grid_barriers);
  on_barrier();
  __syncthreads();
  // Any thread may have returned, so those that are left choose one.
  bool is_first_lane = (__activemask() & ((1u << thread_rank() % 32) - 1)) == 0;
  if (is_first_lane && atomicCAS(&exits.grid_barriers, passed, passed + 1) == passed) {
    u64 before = arrive(WAITING) / PASSED;
    while (load_fresh(&barrier) / PASSED == before) {}
    __threadfence();
  }
  __syncthreads();
  return {};
}

#else

WS_FN Unit sync(Site site) { stop(Stop::Grid, site.id, 0); return {}; }

#endif

}  // namespace grid
}  // namespace ws

