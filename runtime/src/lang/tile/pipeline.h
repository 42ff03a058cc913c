// The barriers of pipelines. Each stage has one that its tile's arrival passes, and one that its readers' release does.
//
// A thread makes its arrivals once in a phase, and only after it has seen the other barrier pass. So whatever threads do with
// their own ends of a pipeline, no barrier gets more arrivals than it expects.

#define WS_HAS_PIPELINES

namespace ws::pipeline {

using namespace mbarrier;

#ifdef WS_USES_Roles
constexpr u32 FIRST_CONSUMER = GROUP;
#else
constexpr u32 FIRST_CONSUMER = 0;
#endif

WS_FN u32 own_warp() { return thread_rank() / 32; }

// How many threads load: one, or all of the producer's.
WS_FN u32 loaders(bool is_bulk) { return is_bulk ? 1 : FIRST_CONSUMER ? FIRST_CONSUMER : block_size(); }

WS_FN Stage& stage_at(u32 address) { return *(Stage*)at(address); }

WS_FN u32 loader(u32 stage) { return atomic::read(&stage_at(stage).loader); }

// Gives the address of its first stage.
template <class Tile>
WS_FN u32 open(Slice<Tile> stages, bool is_bulk, Site site) {
  u32 first = atomic::read(&state().stages_in_use);
  if (block::sync_count(true, site) != block_size()) fail(site, "all threads of the block must make this call, but some have returned");
  if (stages.len == 0) fail(site, "a pipeline needs a stage");
  if (stages.len > MOST_STAGES - first) fail(site, "a block's pipelines can have {} stages in all, not {}", MOST_STAGES, first + stages.len);
  tile::expect_shared(stages.data, site);
  u32 end = first + stages.len;
  if (thread_rank() == 0) {
    // One thread cannot start two pipelines' copies as fast as tensor cores use them, so the producer's warps take turns.
    u32 own = FIRST_CONSUMER && is_bulk && first ? (atomic::read(&state().stages[first - 1].loader) + 32) % GROUP : 0;
    for (Stage* stage = state().stages + first; stage < state().stages + end; stage++) {
      init(stage->full, is_bulk ? 1 : 2 * loaders(false));
      init(stage->empty, (block_size() - FIRST_CONSUMER + 31) / 32 * (is_bulk ? 1 : 32));
      atomic::write(&stage->loader, own);
      atomic::write(&stage->is_bulk, u32(is_bulk));
    }
    atomic::write(&state().stages_in_use, end);
    fence_async();
  }
  if (warp::lane() == 0) {
    for (Stage* stage = state().stages + first; stage < state().stages + end; stage++) {
      atomic::write(&stage->loaded[own_warp()], u8(1));
      atomic::write(&stage->released[own_warp()], u8(1));
    }
  }
  block::sync(site);
  if (atomic::read(&state().stages_in_use) != end) fail(site, "all threads must give a pipeline as many stages");
  return kept(address(state().stages + first));
}

template <class Tile> WS_FN Slice<Tile> alias(Slice<Tile> tiles) { return {(Tile*)at(kept(address(tiles.data))), tiles.len}; }

// Of a warp that may be writing it. compute-sanitizer takes a volatile read for a race then, but not an atomic instruction.
WS_FN u8 parity_of(u32 warp, const u8* parities) {
#ifdef __CUDACC__
  return atomicOr((u32*)parities + warp / 4, 0) >> 8 * (warp % 4);
#else
  return atomic::read(&parities[warp]);
#endif
}

// Whether one of these `warps` that is among these threads has not done its part of a phase.
WS_FN bool is_behind(u32 warps, const u8* parities, u32 first, u32 threads, u32 parity) {
#pragma unroll 1
  for (u32 warp = first / 32; 32 * warp < first + threads; warp++) {
    if (warps >> warp & 1 && parity_of(warp, parities) != parity) return true;
  }
  return false;
}

// The warps that have ended, and the one that waits. That one's lanes have met since the first wrote its parity.
WS_FN u32 stopped_warps() {
  u32 ended = atomic::read(&state().ended_warps);
  atomic::fence_block();
  return ended | 1u << own_warp();
}

// If so, a wait gives up, and the panic that follows only ends its thread.
WS_FN bool has_panicked() { return atomic::read(&state().has_panicked); }

// The load that follows must not fail.
WS_FN Unit wait_to_load(u32 address, u32 parity, bool is_bulk, Site site) {
  Stage& stage = stage_at(address);
  u32 lanes = block_size() - 32 * own_warp();
  if (!is_bulk && warp::present(site) != (lanes < 32 ? (1u << lanes) - 1 : ~0u)) {
    fail(site, "all threads of the producer must make this call, but some have returned");
  }
  auto is_over = [&] { return has_passed(stage.empty, parity ^ 1); };
  auto is_in_vain = [&] {
    return has_panicked() || is_behind(stopped_warps(), stage.released, FIRST_CONSUMER, block_size() - FIRST_CONSUMER, parity ^ 1);
  };
  if (!wait(is_over, is_in_vain, [&] { return !is_over(); })) {
    fail(site, "the pipeline is full, and a consumer will never release this stage: it has returned or is in a deadlock");
  }
  if (is_bulk || warp::lane() == 0) atomic::write(&stage.loaded[own_warp()], u8(parity));
  return {};
}

// This thread's copies so far are its part of the stage. It arrives twice: for the asynchronous ones, and for its stores.
WS_FN Unit commit_copies(u32 stage) {
#ifdef __CUDACC__
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(address(&stage_at(stage).full)) : "memory");
#else
  WS_REPORT(CopiesEnd, nullptr, 0);
  arrive(stage_at(stage).full);
#endif
  arrive(stage_at(stage).full);
  return {};
}

WS_FN void expect_consumer(Site site) {
  if (thread_rank() < FIRST_CONSUMER) fail(site, "the producer cannot wait for a tile");
}

WS_FN bool arrives(u32 address, u32 parity) {
  Stage& stage = stage_at(address);
  auto lacks = [&](u32 warps) { return is_behind(warps, stage.loaded, loader(address), loaders(atomic::read(&stage.is_bulk)), parity); };
  auto is_in_vain = [&] { return has_panicked() || lacks(stopped_warps()); };
  return wait([&] { return has_passed(stage.full, parity); }, is_in_vain, [&] { return lacks(~0u); });
}

[[noreturn]] WS_FN void fail_to_read(Site site) {
  fail(site, "the pipeline is empty, and its producer will never load this tile: it has returned or is in a deadlock");
}

WS_FN Unit wait_to_read(u32 stage, u32 parity, Site site) {
  expect_consumer(site);
  warp::sync(site);
  if (!arrives(stage, parity)) fail_to_read(site);
  return {};
}

// All lanes have finished with the tile.
WS_FN void release_for_warp(u32 stage, bool is_bulk, Site site) {
  u64& empty = stage_at(stage).empty;
  if (is_bulk) {
    if (warp::lane() == 0) arrive(empty);
    return;
  }
  // compute-sanitizer watches these copies, and takes a lane's read for a race unless that lane arrives itself.
  // The first lane stands in for those that have returned or have another stage, so a warp arrives 32 times or not at all.
  u32 same = warp::match_word(stage, site);
  if (same & 1) arrive(empty);
#pragma unroll 1
  for (u32 others = warp::lane() == 0 ? ~same : 0; others; others &= others - 1) arrive(empty);
  // The first lane may say that it is stuck only once the others have arrived.
  warp::sync(site);
}

WS_FN void note_release(u32 stage, u32 parity) { atomic::write(&stage_at(stage).released[own_warp()], u8(parity)); }

WS_FN Unit release(u32 stage, u32 parity, bool is_bulk, Site site) {
  if (warp::lane() == 0) note_release(stage, parity);
  warp::sync(site);
  release_for_warp(stage, is_bulk, site);
  return {};
}

// As a thread ends. A bulk copy would go on writing, to the shared memory of whichever block came next.
WS_FN void finish_loads() {
#ifdef __CUDACC__
  if (thread_rank() >= GROUP || warp::lane() != 0) return;
#pragma unroll 1
  for (Stage* stage = state().stages; stage < state().stages + atomic::read(&state().stages_in_use); stage++) {
    if (atomic::read(&stage->loader) != thread_rank() || !atomic::read(&stage->is_bulk)) continue;
    while (!has_passed(stage->full, atomic::read(&stage->loaded[own_warp()]))) {}
  }
#endif
}

}  // namespace ws::pipeline
