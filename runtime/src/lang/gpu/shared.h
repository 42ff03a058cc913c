// Memory that the threads of a block share.

#ifdef __CUDACC__
extern __shared__ __align__(WS_SHARED_ALIGN < 16 ? 16 : WS_SHARED_ALIGN) u8 ws_dynamic_shared[];
#endif

namespace ws {

// How much of the launch's dynamic shared memory the kernel has taken.
struct SharedCursor { u32 taken = 0; };

namespace shared {

template <class T>
struct Storage { alignas(alignof(T) < 16 ? 16 : alignof(T)) u8 bytes[sizeof(T)]; };

#ifdef __CUDACC__

template <class T, u64 CALL_SITE>
WS_FN Ref<T> allocate() {
  __shared__ Storage<T> storage;
  return Ref<T>((T*)storage.bytes);
}

WS_FN u8* dynamic() { return ws_dynamic_shared; }
WS_FN bool is_own(const void* place) { return __isShared(place); }

WS_FN u32 dynamic_bytes() {
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

#else

inline usize extend(usize& end, usize bytes, usize align) {
  usize start = (end + align - 1) / align * align;
  end = start + bytes;
  return start;
}

// A call site has the number of its kernel in its upper half.
inline usize reserve(usize bytes, usize align, u64 call_site) {
  extend(shared_bytes_of[call_site >> 32], bytes, align);
  return extend(static_shared_bytes, bytes, align);
}

// Initialised as the library loads, which tells the host the sum.
template <class T, u64 CALL_SITE> static usize offset = reserve(sizeof(Storage<T>), alignof(Storage<T>), CALL_SITE);

template <class T, u64 CALL_SITE>
WS_FN Ref<T> allocate() {
  T* array = (T*)(context->static_shared + offset<T, CALL_SITE>);
#ifdef WS_CHECKING
  check::holds(array, 1);
#endif
  return Ref<T>(array);
}

WS_FN u8* dynamic() { return context->dynamic_shared; }
WS_FN bool is_own(const void* place) { return usize(place) - usize(context->static_shared) < context->shared_stride; }
WS_FN u32 dynamic_bytes() { return context->shared_bytes; }

#endif

template <class T, usize N, usize BYTES, u64 CALL_SITE>
WS_FN Slice<T> allocate_within() {
  constexpr usize FITTING = sizeof(T) < BYTES ? BYTES / sizeof(T) : 1;
  return allocate<Array<T, (N < FITTING ? N : FITTING)>, CALL_SITE>();
}

template <class T>
WS_FN Slice<T> take(SharedCursor& cursor, usize len, Site site) {
  u32 start = (cursor.taken + u32(alignof(T) - 1)) & ~u32(alignof(T) - 1);
  u64 end = len > MAX<u32> ? MAX<u64> : start + len * sizeof(T);
  if (end > dynamic_bytes()) {
    fail(site, "`shared::slice` needs {} bytes of dynamic shared memory, but the grid's `shared_bytes` is {}",
         end, dynamic_bytes());
  }
  cursor.taken = u32(end);
#ifdef WS_CHECKING
  check::holds((T*)(dynamic() + start), len);
#endif
  return {(T*)(dynamic() + start), len};
}

}  // namespace shared
}  // namespace ws

