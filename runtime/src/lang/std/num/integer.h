// Integer arithmetic. Each operation has an `overflowing_` form, from which its other forms follow.

namespace ws::num {

template <class T> using Flagged = Tuple<T, bool>;

template <class T> WS_FN bool is_negative(T x) { return is_signed<T> && Signed<T>(x) < 0; }

template <class T> WS_FN Option<T> checked(Flagged<T> result) { return {!result._1, result._0}; }
template <class T>
WS_FN T saturated(Flagged<T> result, bool downwards) { return !result._1 ? result._0 : downwards ? MIN<T> : MAX<T>; }

// The second operand may have the other signedness. Reading it as a T then changes it by 2^BITS
// exactly when its top bit is set, which inverts the verdict.
template <class T, class U> WS_FN bool changes_sign(U x) { return !is_same<T, U> && Signed<U>(x) < 0; }

template <class T, class U>
WS_FN Flagged<T> overflowing_add(T a, U b) {
  return {wrapping_add(a, T(b)), add_overflows(a, T(b)) != changes_sign<T>(b)};
}
template <class T, class U>
WS_FN Flagged<T> overflowing_sub(T a, U b) {
  return {wrapping_sub(a, T(b)), sub_overflows(a, T(b)) != changes_sign<T>(b)};
}
template <class T> WS_FN Flagged<T> overflowing_mul(T a, T b) { return {wrapping_mul(a, b), mul_overflows(a, b)}; }
template <class T> WS_FN Flagged<T> overflowing_neg(T x) { return overflowing_sub(T(0), x); }
template <class T> WS_FN Flagged<T> overflowing_abs(T x) { return {x < 0 ? wrapping_neg(x) : x, x == MIN<T>}; }

// Unlike the operator, this exists for unsigned types too.
template <class T>
WS_FN T strict_neg(T x, Site site) {
  if (overflowing_neg(x)._1) fail(site, "attempt to negate with overflow");
  return wrapping_neg(x);
}

template <class T>
WS_FN Flagged<T> overflowing_pow(T base, u32 exponent) {
  T power = 1;
  bool overflowed = false;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) {
      overflowed |= mul_overflows(power, base);
      power = wrapping_mul(power, base);
    }
    overflowed |= exponent > 1 && mul_overflows(base, base);
    base = wrapping_mul(base, base);
  }
  return {power, overflowed};
}

template <class T>
WS_FN T pow(T base, u32 exponent, Site site) {
  auto power = overflowing_pow(base, exponent);
  if (site.overflow_checks && power._1) fail(site, "attempt to multiply with overflow");
  return power._0;
}

template <class T, class U> WS_FN T saturating_add(T a, U b) { return saturated(overflowing_add(a, b), is_negative(b)); }
template <class T, class U> WS_FN T saturating_sub(T a, U b) { return saturated(overflowing_sub(a, b), !is_negative(b)); }
template <class T>
WS_FN T saturating_mul(T a, T b) { return saturated(overflowing_mul(a, b), is_negative(a) != is_negative(b)); }
template <class T>
WS_FN T saturating_pow(T base, u32 exponent) {
  return saturated(overflowing_pow(base, exponent), is_negative(base) && exponent % 2 == 1);
}

template <class T>
WS_FN T div_euclid(T a, T b, Site site) {
  T quotient = div(a, b, site);
  return is_negative(T(a % b)) ? T(is_negative(b) ? quotient + 1 : quotient - 1) : quotient;
}
template <class T>
WS_FN T rem_euclid(T a, T b, Site site) {
  T rest = rem(a, b, site);
  return is_negative(rest) ? T(is_negative(b) ? rest - b : rest + b) : rest;
}

// Only MIN / -1 overflows, and dividing by 1 instead gives its wrapped quotient and remainder.
template <class T> WS_FN bool div_overflows(T a, T b) { return is_signed<T> && a == MIN<T> && b == T(-1); }

#define WS_DIVISION(name)                                                  \
  template <class T>                                                       \
  WS_FN Flagged<T> overflowing_##name(T a, T b, Site site) {               \
    bool overflows = div_overflows(a, b);                                  \
    return {name(a, overflows ? T(1) : b, site), overflows};               \
  }                                                                        \
  template <class T>                                                       \
  WS_FN Option<T> checked_##name(T a, T b, Site site) {                    \
    return b == 0 ? none<T>() : checked(overflowing_##name(a, b, site));   \
  }
WS_DIVISION(div) WS_DIVISION(rem) WS_DIVISION(div_euclid) WS_DIVISION(rem_euclid)

template <class T> WS_FN T saturating_div(T a, T b, Site site) { return saturated(overflowing_div(a, b, site), false); }

template <class T>
WS_FN T div_ceil(T a, T b, Site site) {
  T quotient = div(a, b, site);
  return T(quotient + (a % b != 0));
}
template <class T> WS_FN bool is_multiple_of(T a, T b) { return b == 0 ? a == 0 : a % b == 0; }

template <class T>
WS_FN T next_multiple_of(T a, T b, Site site) {
  T rest = rem(a, b, site);
  return rest == 0 ? a : add(a, T(b - rest), site);
}
template <class T>
WS_FN Option<T> checked_next_multiple_of(T a, T b) {
  if (b == 0) return none<T>();
  return a % b == 0 ? some(a) : checked(overflowing_add(a, T(b - a % b)));
}

template <class T> WS_FN T next_power_of_two(T x, Site site) { return add(below_next_power_of_two(x), T(1), site); }
template <class T>
WS_FN Option<T> checked_next_power_of_two(T x) { return checked(overflowing_add(below_next_power_of_two(x), T(1))); }

template <class T> WS_FN Unsigned<T> abs_diff(T a, T b) { return a < b ? wrapping_sub(b, a) : wrapping_sub(a, b); }
template <class T> WS_FN Unsigned<T> unsigned_abs(T x) { return abs_diff(x, T(0)); }
template <class T> WS_FN T sign(T x) { return T((x > 0) - (x < 0)); }

template <class T>
WS_FN T midpoint_towards_zero(T a, T b) {
  T floor = T((a & b) + ((a ^ b) >> 1));
  return T(floor + (is_negative(floor) && (a ^ b) & 1));
}

template <class T>
WS_FN Option<u32> checked_ilog(T x, T base) {
  if (x <= 0 || base <= 1) return none<u32>();
  u32 log = 0;
  for (T power = 1, limit = x / base; power <= limit; power *= base) log++;
  return some(log);
}
template <class T> WS_FN Option<u32> checked_ilog2(T x) { return {x > 0, BITS<T> - 1 - leading_zeros(x)}; }
template <class T> WS_FN Option<u32> checked_ilog10(T x) { return checked_ilog(x, T(10)); }

WS_FN u32 logarithm(Option<u32> log, Site site) {
  if (!log.is_some) fail(site, "argument of integer logarithm must be positive");
  return log.value;
}
template <class T>
WS_FN u32 ilog(T x, T base, Site site) {
  if (base < 2) fail(site, "base of integer logarithm must be at least 2");
  return logarithm(checked_ilog(x, base), site);
}

template <class T>
WS_FN Option<T> checked_isqrt(T x) {
  if (is_negative(x)) return none<T>();
  if constexpr (sizeof(T) <= 4) return some(T(WS_LIBM(sqrt)(f64(x))));
  else {
    u64 root = 0;
    for (u64 bit = u64(1) << (BITS<T> - leading_zeros(T(x | 1)) - 1) / 2; bit != 0; bit /= 2)
      if (Unsigned<T>(root | bit) * (root | bit) <= Unsigned<T>(x)) root |= bit;
    return some(T(root));
  }
}
template <class T>
WS_FN T isqrt(T x, Site site) {
  if (is_negative(x)) fail(site, "argument of integer square root cannot be negative");
  return checked_isqrt(x).value;
}

template <class T>
WS_FN Flagged<T> carrying_add(T a, T b, bool carry) {
  auto sum = overflowing_add(a, b), carried = overflowing_add(sum._0, T(carry));
  return {carried._0, sum._1 || carried._1};
}
template <class T>
WS_FN Flagged<T> borrowing_sub(T a, T b, bool borrow) {
  auto difference = overflowing_sub(a, b), borrowed = overflowing_sub(difference._0, T(borrow));
  return {borrowed._0, difference._1 || borrowed._1};
}

// The low and high halves of a * b + carry, which cannot overflow them.
template <class T>
WS_FN Tuple<T, T> carrying_mul(T a, T b, T carry) {
  if constexpr (sizeof(T) < 16) {
    auto whole = typename Width<2 * sizeof(T)>::Unsigned(a) * b + carry;
    return {T(whole), T(whole >> BITS<T>)};
  } else {
    T low = T(u64(a)) * u64(b) + u64(carry);
    T first = (a >> 64) * u64(b) + (low >> 64) + (carry >> 64);
    T second = (b >> 64) * u64(a) + u64(first);
    return {second << 64 | u64(low), (a >> 64) * (b >> 64) + (first >> 64) + (second >> 64)};
  }
}

}  // namespace ws::num

