// Asynchronous copies to shared memory. The CPU device copies at once, and its checker knows that a GPU would not.

#define WS_HAS_ASYNC_COPIES

namespace ws::copies {

#ifdef __CUDACC__

WS_FN bool is_global(const void* place) { return __isGlobal(place); }

// BYTES is 4, 8 or 16. Only the first `given` are read, and the rest become zeros.
template <u32 BYTES>
WS_FN Unit piece(void* to, const void* from, u32 given) {
  u32 place = __cvta_generic_to_shared(to);
  if constexpr (BYTES == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place), "l"(from), "r"(given) : "memory");
  else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from), "n"(BYTES) : "memory");
  return {};
}

WS_FN Unit finish() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  return {};
}

#else

WS_FN bool is_global(const void* place) { return !shared::is_own(place); }

WS_UNSEEN inline void copy_unseen(u8* to, const u8* from, u32 given, u32 bytes) {
  for (u32 i = 0; i < bytes; i++) to[i] = i < given ? from[i] : 0;
}

template <u32 BYTES>
WS_FN Unit piece(void* to, const void* from, u32 given) {
  WS_REPORT(Read, from, given);
  WS_REPORT(CopyTo, to, BYTES);
  copy_unseen((u8*)to, (const u8*)from, given, BYTES);
  return {};
}

WS_FN Unit finish() {
  WS_REPORT(CopiesEnd, nullptr, 0);
  return {};
}

#endif

template <u32 BYTES>
WS_FN bool try_pieces(u8* to, const u8* from, usize bytes) {
  if ((usize(to) | usize(from) | bytes) % BYTES) return false;
  for (usize i = 0; i < bytes; i += BYTES) piece<BYTES>(to + i, from + i, BYTES);
  return true;
}

template <class T>
WS_FN Unit start(Slice<T> to, Slice<T> from, Site site) {
  if (to.len != from.len) fail(site, "cannot copy {} elements to a slice of length {}", from.len, to.len);
  usize bytes = __is_empty(T) ? 0 : to.len * sizeof(T);
  u8 *a = (u8*)to.data, *b = (u8*)from.data;
  if (!shared::is_own(a) || !is_global(b) ||
      !(try_pieces<16>(a, b, bytes) || try_pieces<8>(a, b, bytes) || try_pieces<4>(a, b, bytes))) {
    for (usize i = 0; i < to.len; i++) to.data[i] = from.data[i];
  }
  return {};
}

}  // namespace ws::copies

