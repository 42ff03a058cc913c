// Control flow that C++ would otherwise take liberties with.

namespace ws {

// Precedes a loop from `start` to `end`, which may be values that a panicked thread never wrote.
template <class T>
WS_FN void poll_if_long(T start, T end) {
  if constexpr (WS_THREADS_MEET && sizeof(T) >= 4) {
    if (start < end && Unsigned<T>(end) - Unsigned<T>(start) > 1 << 20) exit_if_panicked();
  }
}

[[noreturn]] WS_FN void unmatched(Site site) {
  fail(site, "no pattern matches this value: threads have raced on it");
}

// The test of a pattern that must match, unless a race has changed the value or made it invalid.
WS_FN void expect_match(bool matches, Site site) {
  if (!matches) unmatched(site);
}

// From 13.2 on, NVVM drops a call that has nothing but unreachable code after it, and so its panic, unless the function is
// declared never to return. The `asm` is something.
[[noreturn]] WS_FN void unreachable() {
  asm volatile("");
  __builtin_unreachable();
}

}  // namespace ws

// The same befalls any call of a function that NVVM finds never to return. So a closure is never called, and other
// functions have a `return` that only ptxas sees to be dead.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1302
#define WS_INLINE __attribute__((always_inline))
#define WS_MAY_RETURN(...)                         \
  {                                                \
    const __VA_ARGS__* none;                       \
    asm volatile("mov.u64 %0, 0;" : "=l"(none));   \
    if (none) return *none;                        \
  }
#else
#define WS_INLINE
#define WS_MAY_RETURN(...)
#endif

// A call that may lead to a barrier or a warp operation. A GPU has a copy of those for each call, so
// the CPU device checks that threads which meet have come by the same calls.
#ifdef __CUDACC__
#define WS_CALL(site, number, ...) __VA_ARGS__
#else
#define WS_CALL(site, number, ...) ws::Call(site, number).returns(__VA_ARGS__)

// A race can leave any byte in a `bool` inside an enum. NVRTC assumes nothing of that byte, but g++
// does, so a program with such an enum is built with `-fsanitize=bool`, which calls this.
// The payload of a `None` in a niche is such a byte too. It is let through, cut to its lowest bit.
extern "C" __attribute__((used)) void __ubsan_handle_load_invalid_value(void*, void*) {
#ifndef WS_NICHES
  ws::fail({WS_NO_PLACE}, "read a `bool` that is neither true nor false: threads have raced on the enum that holds it");
#endif
}
#endif

