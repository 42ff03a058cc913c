// The methods of f32 and f64, and of f16 and bf16 by way of f32.

namespace ws::floats {

using num::narrow;
using num::Wide;
using num::widen;

// Defines Rust's `name` as the C library's `c_name`, or its f32 form.
#define WS_MATHS(name, c_name)                                              \
  template <class T, class... Rest>                                         \
  WS_FN T name(T x, Rest... rest) {                                         \
    if constexpr (is_same<T, f64>) return WS_LIBM(c_name)(x, rest...);      \
    else return narrow<T>(WS_LIBM(c_name##f)(widen(x), widen(rest)...));    \
  }
WS_MATHS(floor, floor) WS_MATHS(ceil, ceil) WS_MATHS(trunc, trunc) WS_MATHS(round, round)
WS_MATHS(round_ties_even, rint) WS_MATHS(mul_add, fma) WS_MATHS(sqrt, sqrt)
WS_MATHS(hypot, hypot) WS_MATHS(powf, pow) WS_MATHS(exp, exp) WS_MATHS(exp2, exp2)
WS_MATHS(exp_m1, expm1) WS_MATHS(ln, log) WS_MATHS(ln_1p, log1p) WS_MATHS(log2, log2)
WS_MATHS(log10, log10) WS_MATHS(sin, sin) WS_MATHS(cos, cos) WS_MATHS(tan, tan)
WS_MATHS(asin, asin) WS_MATHS(acos, acos) WS_MATHS(atan, atan) WS_MATHS(atan2, atan2)
WS_MATHS(sinh, sinh) WS_MATHS(cosh, cosh) WS_MATHS(tanh, tanh)

#ifdef __CUDACC__
WS_MATHS(cbrt, cbrt)
#else
// glibc's is several units out in the last place, which extra precision hides.
template <class T> WS_FN T cbrt(T x) { return narrow<T>(Wide<T>(__builtin_cbrtl(widen(x)))); }
#endif

// Signs and classes are read from the bits, which `fast_math` cannot flush to zero.
template <class T> constexpr Unsigned<T> SIGN = Unsigned<T>(MIN<Signed<T>>);
template <class T> WS_FN Unsigned<T> to_bits(T x) { return bits_of(x); }
template <class T> WS_FN Unsigned<T> magnitude(T x) { return to_bits(x) & ~SIGN<T>; }

// The bits of the least normal number, and of infinity.
template <class T> constexpr Unsigned<T> LEAST_NORMAL = 1 << T::FRACTION_BITS;
template <> constexpr u32 LEAST_NORMAL<f32> = 1 << 23;
template <> constexpr u64 LEAST_NORMAL<f64> = u64(1) << 52;
template <class T> constexpr Unsigned<T> INFINITE = SIGN<T> - LEAST_NORMAL<T>;

template <class T> WS_FN bool is_nan(T x) { return x != x; }
template <class T> WS_FN bool is_infinite(T x) { return magnitude(x) == INFINITE<T>; }
template <class T> WS_FN bool is_finite(T x) { return magnitude(x) < INFINITE<T>; }
template <class T> WS_FN bool is_normal(T x) { return magnitude(x) >= LEAST_NORMAL<T> && is_finite(x); }
template <class T> WS_FN bool is_subnormal(T x) { return magnitude(x) != 0 && magnitude(x) < LEAST_NORMAL<T>; }
template <class T> WS_FN bool is_sign_negative(T x) { return to_bits(x) >= SIGN<T>; }
template <class T> WS_FN bool is_sign_positive(T x) { return to_bits(x) < SIGN<T>; }

template <class T>
WS_FN T copysign(T x, T sign) { return bit_cast<T>(Unsigned<T>(magnitude(x) | (to_bits(sign) & SIGN<T>))); }
template <class T> WS_FN T signum(T x) { return is_nan(x) ? x : copysign(narrow<T>(1), x); }

template <class T>
WS_FN Ordering total_cmp(Ref<T> a, Ref<T> b) {
  auto rank = [](T x) { return Signed<T>(is_sign_negative(x) ? ~magnitude(x) : magnitude(x)); };
  return compare(rank(*a), rank(*b));
}

template <class T>
WS_FN T next_up(T x) {
  if (is_nan(x) || to_bits(x) == INFINITE<T>) return x;
  if (magnitude(x) == 0) return bit_cast<T>(Unsigned<T>(1));
  return bit_cast<T>(is_sign_negative(x) ? to_bits(x) - 1 : to_bits(x) + 1);
}
template <class T> WS_FN T next_down(T x) { return -next_up(-x); }

// The rest take the same steps as std, so that they round and overflow where it does.

template <class T> WS_FN T fract(T x) { return narrow<T>(widen(x) - trunc(widen(x))); }
template <class T> WS_FN T recip(T x) { return narrow<T>(1 / widen(x)); }
template <class T> WS_FN T log(T x, T base) { return narrow<T>(ln(widen(x)) / ln(widen(base))); }
template <class T> WS_FN Tuple<T, T> sin_cos(T x) { return {sin(x), cos(x)}; }

constexpr f64 HALF_TURN = 3.14159265358979323846;
template <class T> WS_FN T to_degrees(T x) { return narrow<T>(widen(x) * Wide<T>(180 / HALF_TURN)); }
template <class T>
WS_FN T to_radians(T x) {
  constexpr Wide<T> DEGREE = Wide<T>(HALF_TURN) / 180;
  return narrow<T>(widen(x) * DEGREE);
}

template <class T>
WS_FN T powi(T x, i32 exponent) {
  Wide<T> base = widen(x), power = 1;
  for (u32 rest = exponent < 0 ? 0 - u32(exponent) : exponent; rest != 0; rest /= 2, base *= base)
    if (rest % 2 == 1) power *= base;
  return narrow<T>(exponent < 0 ? 1 / power : power);
}

template <class T>
WS_FN T div_euclid(T dividend, T divisor) {
  Wide<T> a = widen(dividend), b = widen(divisor), quotient = trunc(a / b);
  return narrow<T>(rem(a, b) < 0 ? quotient + (b > 0 ? -1 : 1) : quotient);
}
template <class T>
WS_FN T rem_euclid(T dividend, T divisor) {
  Wide<T> b = widen(divisor), rest = rem(widen(dividend), b);
  return narrow<T>(rest < 0 ? rest + num::abs(b, {}) : rest);
}

template <class T>
WS_FN T midpoint(T first, T second) {
  f64 a = widen(first), b = widen(second);
  bool may_overflow = num::abs(a, {}) >= 0x1p1023 || num::abs(b, {}) >= 0x1p1023;
  return narrow<T>(Wide<T>(may_overflow ? a / 2 + b / 2 : (a + b) / 2));
}

template <class T>
WS_FN T asinh(T x) {
  Wide<T> size = num::abs(widen(x), {}), inverse = 1 / size;
  return copysign(narrow<T>(ln_1p(size + size / (hypot(Wide<T>(1), inverse) + inverse))), x);
}
template <class T>
WS_FN T acosh(T x) {
  Wide<T> wide = widen(x);
  return narrow<T>(ln(wide + sqrt(wide - 1) * sqrt(wide + 1)));
}
template <class T> WS_FN T atanh(T x) { return narrow<T>(ln_1p(2 * widen(x) / (1 - widen(x))) / 2); }

}  // namespace ws::floats

