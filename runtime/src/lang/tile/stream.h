// A warpgroup's multiplies of the tiles of two pipelines. Each starts before the one before has finished.

namespace ws::warpgroup {

// One consumer's end: a view of its first stage, and its place among them.
template <class View, class Ring>
struct Stream {
  View first;
  Ring& ring;
  u32 held;

  WS_FN u32 stage() const { return ring.first + ring.next * sizeof(mbarrier::Stage); }
  WS_FN bool has_arrived() const { return mbarrier::has_passed(pipeline::stage_at(stage()).full, ring.parity); }
  WS_FN bool arrives() const { return pipeline::arrives(stage(), ring.parity); }

  WS_FN View tile() const {
    View view = first;
    view.elements.data += ring.next * u32(view.elements.len);
    if (view.needs_fence) mbarrier::fence_async();
    return view;
  }

  // For all stages at once, since no thread ends between two steps.
  WS_FN void note_releases() const {
    u32 i = warp::lane();
    if (i < ring.len) pipeline::note_release(ring.first + i * sizeof(mbarrier::Stage), ring.parity ^ (i >= ring.next));
  }

  // Only the tiles of bulk copies need no fence.
  WS_FN void release(Site site) const { pipeline::release_for_warp(held, !first.needs_fence, site); }

  WS_FN void advance() {
    held = stage();
    if (++ring.next == ring.len) ring.next = 0, ring.parity ^= 1;
  }
};

// All 128 threads take all the steps, or none. If a tile does not come, they go on with what is in its stage, and fail afterwards.
template <class T, usize DEPTH, class Sums, class Left, class Right, class Ring>
WS_FN Unit multiply_streams(Sums& sums, Left left, Ring& left_ring, Right right, Ring& right_ring, u32 steps, bool is_last, Site site) {
  pipeline::expect_consumer(site);
  agree(2 * steps + is_last, site, "all threads of the warpgroup must take as many steps");
  Stream<Left, Ring> a{left, left_ring, 0};
  Stream<Right, Ring> b{right, right_ring, 0};
  bool is_whole = true;
#pragma unroll 1
  for (u32 step = 0; step < steps; step++) {
    // The two tests overlap.
    if (__builtin_expect(!(a.has_arrived() & b.has_arrived()), false)) is_whole = is_whole && a.arrives() && b.arrives();
    warp::sync(site);
    start<T, DEPTH>(sums, a.tile(), b.tile(), site);
    finish_all_but_last(site);
    if (step > 0 && is_whole) a.release(site), b.release(site);
    a.advance(), b.advance();
  }
  finish(sums);
  if (!is_whole) pipeline::fail_to_read(site);
  a.note_releases(), b.note_releases();
  warp::sync(site);
  if (steps > 0) a.release(site), b.release(site);
  return {};
}

}  // namespace ws::warpgroup
