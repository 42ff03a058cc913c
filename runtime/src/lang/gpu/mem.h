// Wide loads and stores, and casts between slices.

namespace ws::mem {

// The bytes that one instruction moves of an A: the largest power of two, up to 16, in its size.
template <class A> constexpr usize WIDTH = (sizeof(A) | 16) & -(sizeof(A) | 16);
template <class A> using Chunk = Word<WIDTH<A>>;
template <class A> using Chunks = Array<Chunk<A>, sizeof(A) / WIDTH<A>>;

template <class T, usize N, bool READ_ONLY>
WS_FN Array<T, N> load_aligned(const T* from) {
  Chunks<Array<T, N>> chunks;
#pragma unroll
  for (usize i = 0; i < sizeof(chunks) / sizeof(chunks.items[0]); i++) {
    chunks.items[i] = read<READ_ONLY>(((const Chunk<Array<T, N>>*)from)[i]);
  }
  return bit_cast<Array<T, N>>(chunks);
}

template <class T, usize N>
WS_FN void store_aligned(T* to, const Array<T, N>& values) {
  auto chunks = bit_cast<Chunks<Array<T, N>>>(values);
#pragma unroll
  for (usize i = 0; i < sizeof(chunks) / sizeof(chunks.items[0]); i++) {
    ((Chunk<Array<T, N>>*)to)[i] = chunks.items[i];
  }
}

template <class T, usize N>
WS_FN bool is_aligned(const T* place) {
  return alignof(T) >= WIDTH<Array<T, N>> || usize(place) % WIDTH<Array<T, N>> == 0;
}

template <usize N, class T>
WS_FN T* checked(Slice<T> slice, usize i, Site site) {
  if (slice.len < N || i > slice.len - N) {
    if (i > slice.len) fail(site, "range start index {} out of range for slice of length {}", i, slice.len);
    fail(site, "range end index {} out of range for slice of length {}", i + N, slice.len);
  }
  return slice.data + i;
}

// A GPU faults on a misaligned access. A CPU may not, so there it is a panic.
template <usize N, class T>
WS_FN T* promised(Slice<T> slice, usize i, Site site) {
#ifndef __CUDACC__
  if (!is_aligned<T, N>(checked<N>(slice, i, site))) {
    fail(site, "an unchecked access at index {} is not aligned to {} bytes", i, WIDTH<Array<T, N>>);
  }
#endif
  return slice.data + i;
}

template <class T, usize N, bool READ_ONLY>
WS_FN Array<T, N> load(Slice<T> slice, usize i, Site site) {
  const T* from = checked<N>(slice, i, site);
  Array<T, N> values;
  if constexpr (N > 0) {
    if (is_aligned<T, N>(from)) return load_aligned<T, N, READ_ONLY>(from);
#pragma unroll
    for (usize k = 0; k < N; k++) values.items[k] = read<READ_ONLY>(from[k]);
  }
  return values;
}

template <class T, usize N>
WS_FN Unit store(Slice<T> slice, usize i, const Array<T, N>& values, Site site) {
  T* to = checked<N>(slice, i, site);
  if constexpr (N > 0) {
    if (is_aligned<T, N>(to)) {
      store_aligned(to, values);
    } else {
#pragma unroll
      for (usize k = 0; k < N; k++) to[k] = values.items[k];
    }
  }
  return {};
}

template <class T, usize N, bool READ_ONLY>
WS_FN Array<T, N> load_unchecked(Slice<T> slice, usize i, Site site) {
  if constexpr (N > 0) return load_aligned<T, N, READ_ONLY>(promised<N>(slice, i, site));
  else return {};
}

template <class T, usize N>
WS_FN Unit store_unchecked(Slice<T> slice, usize i, const Array<T, N>& values, Site site) {
  if constexpr (N > 0) store_aligned(promised<N>(slice, i, site), values);
  return {};
}

template <class T> WS_FN usize address(Slice<T> slice) { return usize(slice.data); }

template <class T>
WS_FN Unit prefetch(Slice<T> slice) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // The instruction takes whole multiples of 16 bytes, and global memory only.
  usize start = (address(slice) + 15) & ~usize(15), end = (address(slice) + slice.len * sizeof(T)) & ~usize(15);
  if (start < end && __isGlobal(slice.data)) {
    u32 bytes = end - start < (1 << 20) ? u32(end - start) : 1 << 20;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
  }
#endif
  return {};
}

// C++ gives a byte to a type that has no size in Rust.
template <class T> constexpr bool has_size = !__is_empty(T);
template <class T, usize N> constexpr bool has_size<Array<T, N>> = N > 0 && has_size<T>;

template <class T> WS_FN Slice<u8> bytes(Ref<T> value) { return {(u8*)value.target, has_size<T> ? sizeof(T) : 0}; }

template <class To, class From>
WS_FN Slice<To> cast(Slice<From> slice, Site site) {
  if (!has_size<From> || !has_size<To>) fail(site, "cannot cast a slice whose elements have no size");
  usize bytes = slice.len * sizeof(From);
  if (alignof(To) > alignof(From) && address(slice) % alignof(To) != 0) {
    fail(site, "cannot cast a slice that is not aligned to {} bytes", alignof(To));
  }
  if (sizeof(From) % sizeof(To) != 0 && bytes % sizeof(To) != 0) {
    fail(site, "cannot cast a slice of {} bytes to elements of {} bytes", bytes, sizeof(To));
  }
#ifdef WS_CHECKING
  check::holds((To*)slice.data, bytes / sizeof(To));
#endif
  return {(To*)slice.data, bytes / sizeof(To)};
}

}  // namespace ws::mem

