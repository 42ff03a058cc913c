// Finds that all warps of a block wait for each other. The CPU device's scheduler does that by itself.
//
// A warp's first lane speaks for it. One that has waited long votes that it is stuck, and whichever begins such a wait,
// comes to a barrier of the block or ends, clears all votes. So if each warp has voted, is at that barrier or has ended,
// none has done anything since the votes were cleared, and none can.
//
// A thread's accesses to shared memory keep their order, so the path through a barrier has no fence.

namespace ws::deadlock {

#ifdef __CUDACC__

struct State {
  // A bit for each warp that means to vote, below one for each that has. A vote counts only if nobody cleared the first.
  u64 votes;
  // For each warp, the parity of the block's barriers that it has come to.
  u32 barriers;
};
__shared__ State state;

WS_FN u32 own_bit() { return 1u << thread_rank() / 32; }

WS_FN void set_up() { state = {}; }

// Not a volatile store, which compute-sanitizer takes for a race.
WS_FN void clear_votes() {
  if (warp::lane() == 0) atomicExch(&state.votes, u64(0));
}

WS_FN void note_barrier() {
  clear_votes();
  if (warp::lane() == 0) atomicXor(&state.barriers, own_bit());
}

// `is_stuck()` says that only another warp can end this one's wait. `ended` has a bit for each warp that has.
template <class Stuck>
WS_FN bool is_found(const u32& ended, Stuck is_stuck) {
  u32 own = own_bit();
  if (warp::lane() == 0) {
    u64 votes = atomicOr(&state.votes, u64(own)) | own;
    __threadfence_block();
    if (is_stuck()) atomicCAS(&state.votes, votes, votes | u64(own) << 32);
  }
  u32 stopped = atomic::read(&ended), parities = atomic::read(&state.barriers);
  // The parity of a warp whose first lane has ended is out of date.
  if (!(stopped & own)) stopped |= parities & own ? ~parities : parities;
  __threadfence_block();
  return (stopped | u32(atomic::read(&state.votes) >> 32) | ~1u << (block_size() - 1) / 32) == ~0u;
}

#else

WS_FN void set_up() {}
WS_FN void clear_votes() {}
template <class Stuck> WS_FN bool is_found(const u32&, Stuck) { return false; }

#endif

}  // namespace ws::deadlock
