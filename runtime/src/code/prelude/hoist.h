// Works out, before a loop or a run of statements, whether its indices will all be in bounds.
//
// An operand is a plain integer if it has one value throughout, and otherwise an `Interval`. Nothing
// here panics: what might overflow is just not known.

namespace ws::hoist {

// If it is `known`, every value is from `least` to `most`, and none is negative.
template <class T>
struct Interval {
  T least, most;
  bool known;
};

template <class T> WS_FN Interval<T> interval(T x) { return {x, x, x >= 0}; }
template <class T> WS_FN Interval<T> interval(Interval<T> x) { return x; }

template <class A, class B>
WS_FN auto add(A left, B right) {
  if constexpr (is_int<A> && is_int<B>) {
    return wrapping_add(left, right);
  } else {
    auto a = interval(left), b = interval(right);
    bool known = a.known & b.known & !add_overflows(a.most, b.most);
    return decltype(a){wrapping_add(a.least, b.least), wrapping_add(a.most, b.most), known};
  }
}

template <class A, class B>
WS_FN auto sub(A left, B right) {
  if constexpr (is_int<A> && is_int<B>) {
    return wrapping_sub(left, right);
  } else {
    auto a = interval(left), b = interval(right);
    bool known = a.known & b.known & (a.least >= b.most);
    return decltype(a){wrapping_sub(a.least, b.most), wrapping_sub(a.most, b.least), known};
  }
}

// Wide factors must fit in 31 bits, which is much cheaper to test than their product.
template <class T>
WS_FN bool may_multiply(T a, T b) {
  if constexpr (sizeof(T) >= 8) return (a | b) >> 31 == 0;
  else return !mul_overflows(a, b);
}

template <class A, class B>
WS_FN auto mul(A left, B right) {
  if constexpr (is_int<A> && is_int<B>) {
    return wrapping_mul(left, right);
  } else {
    auto a = interval(left), b = interval(right);
    bool known = a.known & b.known & may_multiply(a.most, b.most);
    return decltype(a){wrapping_mul(a.least, b.least), wrapping_mul(a.most, b.most), known};
  }
}

template <class To, class From> WS_FN To cast(From x) { return ws::cast<To>(x); }
template <class To, class From>
WS_FN Interval<To> cast(Interval<From> x) {
  To most = ws::cast<To>(x.most);
  return {ws::cast<To>(x.least), most, bool(x.known & (most >= 0) & (From(most) == x.most))};
}

// The values of `start..end`. It does not matter what an empty range gives.
template <class T> WS_FN Interval<T> counter(T start, T end) { return {start, wrapping_sub(end, T(1)), start >= 0}; }

// The values of a `for` loop over an iterator.
template <class Loop>
WS_FN auto items(Loop loop) {
  using Values = Interval<decltype(loop.get(0))>;
  if constexpr (Loop::SLOPE == 0) {
    return Values{};
  } else {
    auto least = loop.get(Loop::SLOPE > 0 ? 0 : loop.count - 1), most = loop.get(Loop::SLOPE > 0 ? loop.count - 1 : 0);
    return Values{least, most, least >= 0};
  }
}

template <class Loop>
WS_FN bool has_items(Loop loop) {
  if constexpr (Loop::SLOPE == 0) return false;
  else return loop.count != 0;
}

template <class I> WS_FN bool below(I index, usize len) { return interval(index).known & (interval(index).most < len); }
template <class I, class S> requires is_reference<S> WS_FN bool below(I index, S slice) { return below(index, as_slice(slice).len); }

// These have no branches, so that all checks make one.
WS_FN bool implies(bool guard, bool holds) { return !guard | holds; }
template <class... B> WS_FN bool all(B... holds) { return (holds & ...); }
// For the user's own conditions, in which a race may have left any byte.
template <class... B> WS_FN bool all_true(B... conditions) { return all((u8(conditions) != 0)...); }

// A warp that split would run both versions of a loop, one after the other.
template <class... B>
WS_FN bool all_in_warp(B... holds) {
#ifdef __CUDACC__
  return __all_sync(__activemask(), all(holds...));
#else
  return all(holds...);
#endif
}

// The CPU device knows a barrier by its site, in whichever version, and must not see one more.
template <class... B>
WS_FN bool all_in_block(B... holds) {
#ifdef __CUDACC__
  on_barrier();
  return __syncthreads_and(all(holds...));
#else
  return all(holds...);
#endif
}

[[noreturn]] WS_FN void misjudged(Site site) { fail(site, "internal error: a bounds check came out differently when it was hoisted"); }

// An index whose check has been hoisted. The CPU device checks again, and so tests these rules.
template <class S>
WS_FN decltype(auto) at(const S& sequence, usize index, Site site) {
#ifdef __CUDACC__
  // Later checks of the same index rely on this to vanish.
  __builtin_assume(index < as_slice(sequence).len);
#else
  if (index >= as_slice(sequence).len) misjudged(site);
#endif
  return at_unchecked(sequence, index);
}

}  // namespace ws::hoist
