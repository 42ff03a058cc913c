// What four warps do together.

namespace ws::warpgroup {

using mbarrier::GROUP;

WS_FN u32 id() { return thread_rank() / GROUP; }

// Returns in all 128 threads or in none. The hardware's own barriers would wait for ever for a warp that has panicked,
// and its instructions for a warpgroup are undefined without one.
WS_FN Unit meet(bool is_barrier, Site site) {
  const char* complaint = "all 128 threads of the warpgroup must make this call, but some have returned or are in a deadlock";
#ifdef __CUDACC__
  u32 barrier = mbarrier::address(&mbarrier::state().groups[id()]);
  u64 phase;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(phase) : "r"(barrier) : "memory");
  auto is_over = [&] {
    u32 has;
    asm volatile("{ .reg .pred has; mbarrier.try_wait.shared.b64 has, [%1], %2; selp.u32 %0, 1, 0, has; }"
                 : "=r"(has) : "r"(barrier), "l"(phase) : "memory");
    return has;
  };
  // The first lane may say that it is stuck only once the others have arrived.
  __syncwarp();
  // Another warpgroup's panic must not end this wait, for some of this one's threads may have passed it.
  auto is_in_vain = [&] { return atomic::read(&mbarrier::state().ended[id()]) != 0; };
  if (!mbarrier::wait(is_over, is_in_vain, [&] { return !is_over(); })) {
    // This thread's end may free a warp that is still to come, which must not pass alone. So the phase waits for a byte.
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
    fail(site, complaint);
  }
  __syncwarp();
#else
  if (stop(Stop::Warpgroup, site.id, is_barrier).meeting->present != GROUP) fail(site, complaint);
#endif
  return {};
}

// A meeting that no thread passes unless all have the same value.
WS_FN void agree(u32 value, Site site, const char* complaint) {
  u32* proposal = &mbarrier::state().proposals[id()];
  if (thread_rank() % GROUP == 0) atomic::write(proposal, value);
  meet(true, site);
  if (atomic::read(proposal) != value) fail(site, complaint);
  meet(false, site);
}

WS_FN u32 begin_roles(Site site) {
  if (block::sync_count(true, site) != WS_THREADS) fail(site, "all threads of the block must make this call, but some have returned");
  // The compiler then knows that the lanes agree.
  return warp::shuffle_word<warp::From::Lane>(id(), 0, site);
}

template <u32 PRODUCER, bool IS_PRODUCER>
WS_FN Unit trade_registers() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // A thread starts with its share of the multiprocessor's registers. From 232 on it needs no more.
  constexpr u32 GROUPS = WS_THREADS / GROUP, START = (1 << 16) / (WS_THREADS * WS_MIN_BLOCKS) / 8 * 8;
  if constexpr (PRODUCER < START && START < 232) {
    constexpr u32 CONSUMER = (START * GROUPS - PRODUCER) / (GROUPS - 1) / 8 * 8;
    if constexpr (IS_PRODUCER) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER));
    else asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER < 256 ? CONSUMER : 256));
  }
#endif
  return {};
}

[[noreturn]] WS_FN Never end_thread() { exit_thread(false); }

}  // namespace ws::warpgroup

