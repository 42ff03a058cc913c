// Indexing of an `NdSlice` or `NdSliceMut`, which checks each axis.

namespace ws::axes {

template <class S> WS_FN usize extent(const S& shaped, usize axis) { return peel(shaped).layout.shape.items[axis]; }

static __device__ __noinline__ void record_failure(u32 site, u32 message, u32 axis, usize extent, usize index) {
  PanicRecord* record = claim_panic(site, message);
  if (!record) return;
  record->words[0] = axis;
  record->words[1] = extent;
  record->words[2] = index;
  record->len = 3;
}

// `check` is given each axis, its extent and its index.
template <class S, usize N, class Check>
WS_FN auto& element(const S& shaped, Array<usize, N> index, Check check) {
  auto& layout = peel(shaped).layout;
  usize offset = layout.start;
  if constexpr (N > 0) {
#pragma unroll
    for (u32 axis = 0; axis < N; axis++) {
      check(axis, layout.shape.items[axis], index.items[axis]);
      offset += index.items[axis] * usize(layout.strides.items[axis]);
    }
  }
  return peel(shaped).elements.data[offset];
}

// `shaped[index]`. The host has the text of the `message`.
template <class S, usize N>
WS_FN auto& at(const S& shaped, Array<usize, N> index, u32 message, Site site) {
  return element(shaped, index, [=](u32 axis, usize extent, usize i) {
    if (i < extent) return;
    record_failure(site.id, message, axis, extent, i);
    exit_thread();
  });
}

// The same where the checks have been hoisted, as in `hoist::at`.
template <class S, usize N>
WS_FN auto& hoisted_at(const S& shaped, Array<usize, N> index, Site site) {
  return element(shaped, index, [=](u32, usize extent, usize i) {
#ifdef __CUDACC__
    __builtin_assume(i < extent);
#else
    if (i >= extent) hoist::misjudged(site);
#endif
  });
}

}  // namespace ws::axes

