// Checked indexing of arrays and slices, with Rust's messages.

namespace ws {

// Any kind of range, as the half-open one that it selects from `len` elements.
WS_FN Range<usize> bounds(Range<usize> r, usize) { return r; }
WS_FN Range<usize> bounds(RangeFrom<usize> r, usize len) { return {r.start, len}; }
WS_FN Range<usize> bounds(RangeTo<usize> r, usize) { return {0, r.end}; }
WS_FN Range<usize> bounds(RangeFull, usize len) { return {0, len}; }
WS_FN Range<usize> bounds(RangeToInclusive<usize> r, usize) { return {0, r.end + 1}; }
WS_FN Range<usize> bounds(RangeInclusive<usize> r, usize) {
  return {r.exhausted ? r.end + 1 : r.start, r.end + 1};
}

template <class I> constexpr bool is_inclusive = is_one_of<I, RangeInclusive<usize>, RangeToInclusive<usize>>;

template <class I>
WS_FN bool in_bounds(I index, usize len) {
  if constexpr (is_same<I, usize>) {
    return index < len;
  } else {
    Range<usize> r = bounds(index, len);
    if constexpr (is_inclusive<I>) return index.end < len && r.start <= r.end;
    else return r.start <= r.end && r.end <= len;
  }
}

template <class I>
[[noreturn]] WS_FN void out_of_bounds(I index, usize len, Site site) {
  if constexpr (is_same<I, usize>) {
    fail(site, "index out of bounds: the len is {} but the index is {}", len, index);
  } else {
    Range<usize> r = bounds(index, len);
    // Rust reports an inclusive range that ends too late by the end that was written.
    if constexpr (is_inclusive<I>) {
      if (index.end >= len) r.end = index.end;
    }
    if (r.start > len) fail(site, "range start index {} out of range for slice of length {}", r.start, len);
    if (r.end <= len && r.start > r.end) fail(site, "slice index starts at {} but ends at {}", r.start, r.end);
    fail(site, "range end index {} out of range for slice of length {}", r.end, len);
  }
}

template <class S, class I>
WS_FN decltype(auto) at_unchecked(const S& sequence, I index) {
  auto slice = as_slice(sequence);
  if constexpr (is_same<I, usize>) {
    return slice.data[index];
  } else {
    Range<usize> r = bounds(index, slice.len);
    return *decltype(slice)(slice.data + r.start, r.end - r.start);
  }
}

// `sequence[index]`.
template <class S, class I>
WS_FN decltype(auto) at(const S& sequence, I index, Site site) {
  auto slice = as_slice(sequence);
  if (!in_bounds(index, slice.len)) out_of_bounds(index, slice.len, site);
  return at_unchecked(slice, index);
}

// What `rest @ ..` matches, between the FRONT first elements and the BACK last ones.
template <usize FRONT, usize BACK, class T>
WS_FN Elements<T> middle(Elements<T> all) { return {all.data + FRONT, all.len - FRONT - BACK}; }
template <usize FRONT, usize BACK, class T, usize N>
WS_FN auto& middle(Array<T, N>& all) { return *(Array<T, N - FRONT - BACK>*)(as_slice(all).data + FRONT); }

// `[value; N]`, for the array type A.
template <class A> struct Repeat;
template <class T, usize N>
struct Repeat<Array<T, N>> {
  static WS_FN Array<T, N> of(T value) {
    return each([&](usize) { return value; });
  }

  template <class F>
  static WS_FN Array<T, N> each(F element) {
    Array<T, N> array;
    if constexpr (N > 0) {
      // Unrolled, a short array can live in registers.
#pragma unroll(N <= 128 ? N : 1)
      for (usize i = 0; i < N; i++) array.items[i] = element(i);
    }
    return array;
  }
};

}  // namespace ws

