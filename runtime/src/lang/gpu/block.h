// Barriers.

namespace ws::block {

#ifdef __CUDACC__

WS_FN Unit sync(Site) { on_barrier(); __syncthreads(); return {}; }
WS_FN u32 sync_count(bool vote, Site) { on_barrier(); return __syncthreads_count(vote); }
WS_FN bool sync_or(bool vote, Site) { on_barrier(); return __syncthreads_or(vote); }
WS_FN bool sync_and(bool vote, Site) { on_barrier(); return __syncthreads_and(vote); }

#else

WS_FN u32 sync_count(bool vote, Site site) { return stop(Stop::Barrier, site.id, vote).barrier_count; }
WS_FN Unit sync(Site site) { sync_count(false, site); return {}; }
WS_FN bool sync_or(bool vote, Site site) { return sync_count(vote, site) != 0; }
WS_FN bool sync_and(bool vote, Site site) { return sync_count(!vote, site) == 0; }

#endif

}  // namespace ws::block

