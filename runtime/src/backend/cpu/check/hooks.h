// The checking mode. `-fsanitize=thread` makes the compiler call these functions for each access,
// and they stand in for its run-time library. A checked launch has one thread of the operating
// system, so their plain accesses are atomic.

#define WS_HOOK extern "C" WS_UNSEEN __attribute__((used, noinline))

#define WS_NOTE(event, place, bytes) \
  ws::check::note(ws::Event::event, (const u8*)(place), bytes, (const u8*)__builtin_return_address(0))

#define WS_CHECKING

namespace ws {
template <class T, usize N> struct Array;
}

namespace ws::check {

WS_UNSEEN static inline bool within(const u8* place, const void* start, usize bytes) {
  return usize(place) - usize(start) < bytes;
}

WS_UNSEEN static inline void note(Event event, const u8* place, usize bytes, const u8* caller) {
  Context* self = context;
  // There is no context while the library loads.
  if (!self || within(place, self->checking.stacks, self->checking.stacks_bytes)) return;
  if (place == (const u8*)&context || within(place, self, sizeof(Context)) ||
      within(place, self->meeting, sizeof(Meeting)) || within(place, __ehdr_start, _end - __ehdr_start) ||
      within(place, self->binding.status, sizeof(Status))) {
    return;
  }
  self->checking.writes += event == Event::Write;
  // One byte back is inside the call, and so on its line.
  self->checking.note(self->checking.checker, self->rank, event, place, bytes, caller - 1 - __ehdr_start);
}

template <class Bits>
WS_UNSEEN static inline Bits exchange_if(Bits* place, Bits current, Bits wanted, const u8* caller) {
  note(*place == current ? Event::AtomicUpdate : Event::AtomicRead, (const u8*)place, sizeof(Bits), caller);
  Bits found = *place;
  if (found == current) *place = wanted;
  return found;
}

// The size of the structs in a T, if they may have padding. One with floats looks as if it had.
template <class T> constexpr u32 padded_bytes = __is_class(T) && !__has_unique_object_representations(T) ? sizeof(T) : 0;
template <class T, usize N> constexpr u32 padded_bytes<Array<T, N>> = padded_bytes<T>;

template <class T>
WS_UNSEEN void holds(const T* values, usize len) {
  if (padded_bytes<T> == 0) return;
  Checking& checking = context->checking;
  checking.note(checking.checker, context->rank, Event::Padded, (const u8*)values, len * sizeof(T), padded_bytes<T>);
}

}  // namespace ws::check

#undef WS_REPORT
#define WS_REPORT(event, place, bytes) ws_note(ws::Event::event, place, bytes)
WS_HOOK void ws_note(ws::Event event, const void* place, usize bytes) {
  ws::check::note(event, (const u8*)place, bytes, (const u8*)__builtin_return_address(0));
}

WS_HOOK void __tsan_init() {}
WS_HOOK void __tsan_func_entry(void*) {}
WS_HOOK void __tsan_func_exit(void*) {}

#define WS_PLAIN_HOOKS(BYTES)                                                                \
  WS_HOOK void __tsan_read##BYTES(void* place) { WS_NOTE(Read, place, BYTES); }              \
  WS_HOOK void __tsan_write##BYTES(void* place) { WS_NOTE(Write, place, BYTES); }            \
  WS_HOOK void __tsan_unaligned_read##BYTES(void* place) { WS_NOTE(Read, place, BYTES); }    \
  WS_HOOK void __tsan_unaligned_write##BYTES(void* place) { WS_NOTE(Write, place, BYTES); }
WS_PLAIN_HOOKS(1) WS_PLAIN_HOOKS(2) WS_PLAIN_HOOKS(4) WS_PLAIN_HOOKS(8) WS_PLAIN_HOOKS(16)
WS_HOOK void __tsan_read_range(void* place, long bytes) { WS_NOTE(Read, place, bytes); }
WS_HOOK void __tsan_write_range(void* place, long bytes) { WS_NOTE(Write, place, bytes); }

WS_HOOK void* __tsan_memset(void* to, int byte, usize bytes) {
  WS_NOTE(Write, to, bytes);
  return __builtin_memset(to, byte, bytes);
}
WS_HOOK void* __tsan_memmove(void* to, const void* from, usize bytes) {
  WS_NOTE(Read, from, bytes);
  WS_NOTE(Write, to, bytes);
  return __builtin_memmove(to, from, bytes);
}
extern "C" __attribute__((alias("__tsan_memmove"))) void* __tsan_memcpy(void*, const void*, usize);

// g++ calls the `strong` form of a compare-and-exchange, and Clang the `val` form.
#define WS_ATOMIC_HOOKS(BITS, T)                                                                     \
  WS_HOOK T __tsan_atomic##BITS##_load(const volatile void* place, int) {                            \
    WS_NOTE(AtomicRead, place, sizeof(T));                                                           \
    return *(const T*)place;                                                                         \
  }                                                                                                  \
  WS_HOOK void __tsan_atomic##BITS##_store(volatile void* place, T value, int) {                     \
    WS_NOTE(AtomicWrite, place, sizeof(T));                                                          \
    *(T*)place = value;                                                                              \
  }                                                                                                  \
  WS_HOOK T __tsan_atomic##BITS##_compare_exchange_val(T* place, T current, T wanted, int, int) {    \
    return ws::check::exchange_if(place, current, wanted, (const u8*)__builtin_return_address(0));   \
  }                                                                                                  \
  WS_HOOK bool __tsan_atomic##BITS##_compare_exchange_strong(volatile void* place, void* current,    \
                                                             T wanted, int, int) {                   \
    T expected = *(T*)current;                                                                       \
    *(T*)current = ws::check::exchange_if((T*)place, expected, wanted, (const u8*)__builtin_return_address(0)); \
    return *(T*)current == expected;                                                                 \
  }
WS_ATOMIC_HOOKS(8, u8) WS_ATOMIC_HOOKS(16, u16) WS_ATOMIC_HOOKS(32, u32) WS_ATOMIC_HOOKS(64, unsigned long)

// Only the status block is used in these two ways.
WS_HOOK u32 __tsan_atomic32_exchange(volatile void* place, u32 value, int) {
  u32 old = *(u32*)place;
  *(u32*)place = value;
  return old;
}
WS_HOOK unsigned long __tsan_atomic64_fetch_add(volatile void* place, unsigned long value, int) {
  return (*(u64*)place += value) - value;
}

WS_HOOK void __tsan_atomic_signal_fence(int) { WS_NOTE(BlockFence, nullptr, 0); }
WS_HOOK void __tsan_atomic_thread_fence(int order) {
  if (order != __ATOMIC_RELEASE) WS_NOTE(Acquire, nullptr, 0);
  if (order != __ATOMIC_ACQUIRE) WS_NOTE(Release, nullptr, 0);
}

// With everything inlined, an access's address tells all the calls that led to it. Also, g++ does
// not report an access that passes a struct to a call or takes one from it.
#undef __global__
#undef __noinline__
#define __global__ __attribute__((flatten, noinline))
#define __noinline__ inline

