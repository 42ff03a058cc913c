// The methods that treat an integer as a row of bits.

namespace ws::num {

#ifdef __CUDACC__
WS_FN u32 word_ones(u32 x) { return __popc(x); }
WS_FN u32 word_ones(u64 x) { return __popcll(x); }
WS_FN u32 word_leading_zeros(u32 x) { return __clz(x); }
WS_FN u32 word_leading_zeros(u64 x) { return __clzll(x); }
WS_FN u32 word_reversed(u32 x) { return __brev(x); }
WS_FN u64 word_reversed(u64 x) { return __brevll(x); }
#else
template <class W> WS_FN u32 word_ones(W x) { return __builtin_popcountll(x); }
template <class W> WS_FN u32 word_leading_zeros(W x) { return x ? __builtin_clzll(x) - (64 - BITS<W>) : BITS<W>; }
template <class W>
WS_FN W word_reversed(W x) {
  // MAX / 3, MAX / 5 and MAX / 17 are the masks 0x55.., 0x33.. and 0x0f...
  for (u32 run = 1; run < 8; run *= 2) {
    W mask = MAX<W> / ((1 << run) + 1);
    x = (x & mask) << run | (x >> run & mask);
  }
  return swap_bytes(x);
}
#endif

WS_FN u32 word_ones(u128 x) { return word_ones(u64(x)) + word_ones(u64(x >> 64)); }
WS_FN u32 word_leading_zeros(u128 x) {
  return x >> 64 ? word_leading_zeros(u64(x >> 64)) : 64 + word_leading_zeros(u64(x));
}
WS_FN u128 word_reversed(u128 x) { return u128(word_reversed(u64(x))) << 64 | word_reversed(u64(x >> 64)); }

// A narrow integer sits in the low end of a 32-bit word, under PADDING zeros.
template <class T> WS_FN Wrapping<T> word(T x) { return Unsigned<T>(x); }
template <class T> constexpr u32 PADDING = BITS<Wrapping<T>> - BITS<T>;

template <class T> WS_FN T inverted(T x) { return T(~x); }
template <class T> WS_FN u32 count_ones(T x) { return word_ones(word(x)); }
template <class T> WS_FN u32 leading_zeros(T x) { return word_leading_zeros(word(x)) - PADDING<T>; }
template <class T> WS_FN T reverse_bits(T x) { return T(word_reversed(word(x)) >> PADDING<T>); }
template <class T> WS_FN u32 trailing_zeros(T x) { return leading_zeros(reverse_bits(x)); }

template <class T>
WS_FN T rotate_left(T x, u32 n) { return T(word(x) << n % BITS<T> | word(x) >> (0 - n) % BITS<T>); }
template <class T> WS_FN T rotate_right(T x, u32 n) { return rotate_left(x, 0 - n); }

template <class T> WS_FN Tuple<T, bool> overflowing_shl(T x, u32 n) { return {wrapping_shl(x, n), n >= BITS<T>}; }
template <class T> WS_FN Tuple<T, bool> overflowing_shr(T x, u32 n) { return {wrapping_shr(x, n), n >= BITS<T>}; }
template <class T> WS_FN T unbounded_shl(T x, u32 n) { return n < BITS<T> ? wrapping_shl(x, n) : T(0); }
template <class T>
WS_FN T unbounded_shr(T x, u32 n) { return n < BITS<T> ? wrapping_shr(x, n) : T(is_signed<T> && x < T(0) ? -1 : 0); }

template <class T> WS_FN bool is_power_of_two(T x) { return count_ones(x) == 1; }

// All ones, one short of the least power of two that is at least x.
template <class T>
WS_FN T below_next_power_of_two(T x) { return x <= 1 ? T(0) : T(MAX<T> >> leading_zeros(T(x - 1))); }

}  // namespace ws::num

