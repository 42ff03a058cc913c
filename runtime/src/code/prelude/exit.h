// What a thread does as it starts, and as it ends in any way. A block must outlive the copies that
// use its shared memory, and no thread may wait for one that is gone. A panic on the CPU device ends
// all threads at once.

namespace ws {

WS_FN void on_exit(bool is_panic) {
#ifdef WS_HAS_ASYNC_COPIES
  copies::finish();
#endif
#ifdef WS_HAS_TENSOR_MAPS
  tensor_map::finish_stores();
#endif
#ifdef WS_HAS_PIPELINES
  pipeline::finish_loads();
#endif
#ifdef WS_HAS_MBARRIERS
  mbarrier::note_exit(is_panic);
#endif
#if defined(__CUDACC__) && (defined(WS_USES_GridBarriers) || defined(WS_USES_ClusterMemory))
  if (!is_last_of_block()) return;
#ifdef WS_USES_GridBarriers
  grid::leave();
#endif
#ifdef WS_USES_ClusterMemory
  cluster::outlive_others();
#endif
#endif
}

#ifdef __CUDACC__
WS_FN void on_barrier() {
#ifdef WS_HAS_MBARRIERS
  deadlock::note_barrier();
#endif
}
#endif

struct ExitGuard {
  WS_FN ExitGuard() {
#ifdef WS_HAS_MBARRIERS
    mbarrier::set_up();
#endif
#ifdef __CUDACC__
#if defined(WS_USES_GridBarriers) || defined(WS_USES_ClusterMemory)
    if (thread_rank() == 0) exits = {};
#endif
#ifdef WS_USES_ClusterMemory
    // A block's memory is there only once it has started.
    cluster::meet();
#elif defined(WS_HAS_MBARRIERS) || defined(WS_USES_GridBarriers)
    __syncthreads();
#endif
#endif
  }
  WS_FN ~ExitGuard() { on_exit(false); }
};

}  // namespace ws

