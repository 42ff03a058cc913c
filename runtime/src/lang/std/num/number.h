// What integers and floats have in common.

namespace ws::num {

// f16 and bf16 compute in f32; every other type computes in itself.
template <class T> constexpr bool is_half = requires(T x) { x.to_f32(); };

template <class T>
WS_FN auto widen(T x) {
  if constexpr (is_half<T>) return x.to_f32();
  else return x;
}
template <class T> using Wide = decltype(widen(T{}));

template <class T>
WS_FN T narrow(Wide<T> x) {
  if constexpr (is_half<T>) return T::from_f32(x);
  else return x;
}

template <class To, class From>
WS_FN To convert(From x) { return narrow<To>(cast<Wide<To>>(widen(x))); }

// The CUDA function or compiler builtin of this name.
#ifdef __CUDACC__
#define WS_LIBM(name) ::name
#else
#define WS_LIBM(name) __builtin_##name
#endif

// The site with overflow checks on, whatever the build.
WS_FN constexpr Site strict(Site site) { return {site.id, true}; }

template <class T>
WS_FN T abs(T x, Site site) {
  if constexpr (is_unsigned<T>) return x;
  else if constexpr (is_signed<T>) return x < 0 ? neg(x, site) : x;
  else if constexpr (is_same<T, f32>) return WS_LIBM(fabsf)(x);
  else if constexpr (is_same<T, f64>) return WS_LIBM(fabs)(x);
  else return {u16(x.bits & 0x7fff)};
}

// Both ignore a NaN. The C library's would not ignore a signalling one.
template <class T>
WS_FN T min(T a, T b) {
#ifdef __CUDACC__
  if constexpr (is_same<T, f32>) return ::fminf(a, b);
#endif
  return a != a || b < a ? b : a;
}
template <class T>
WS_FN T max(T a, T b) {
#ifdef __CUDACC__
  if constexpr (is_same<T, f32>) return ::fmaxf(a, b);
#endif
  return a != a || b > a ? b : a;
}

template <class T>
WS_FN T clamp(T x, T low, T high, Site site) {
  if (!(low <= high)) fail(site, "assertion failed: min <= max");
  return x < low ? low : x > high ? high : x;
}

template <class T>
WS_FN T swap_bytes(T x) {
  if constexpr (sizeof(T) == 1) return x;
#ifdef __CUDACC__
  else if constexpr (sizeof(T) == 4) return T(__byte_perm(u32(x), 0, 0x0123));
#endif
  else {
    using Part = typename Width<sizeof(T) / 2>::Unsigned;
    Part low = Part(x), high = Part(Unsigned<T>(x) >> BITS<Part>);
    return T(Unsigned<T>(swap_bytes(low)) << BITS<Part> | swap_bytes(high));
  }
}

// GPUs are little-endian, and so are the hosts that they work with.
template <class T> using Bytes = Array<u8, sizeof(T)>;
template <class T> WS_FN Bytes<T> to_le_bytes(T x) { return bit_cast<Bytes<T>>(bits_of(x)); }
template <class T> WS_FN Bytes<T> to_be_bytes(T x) { return to_le_bytes(swap_bytes(bits_of(x))); }
template <class T> WS_FN T from_be_bytes(Bytes<T> x) { return bit_cast<T>(swap_bytes(bit_cast<Unsigned<T>>(x))); }

}  // namespace ws::num

