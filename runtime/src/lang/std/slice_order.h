// Moving, sorting and searching a slice in one thread. All of it works in place, by swaps and with
// no stack, so a comparator that panics or is inconsistent still leaves a permutation.

namespace ws::seq {

template <class T> WS_FN Slice<T> part(Slice<T> slice, usize start, usize end) { return {slice.data + start, end - start}; }
template <class T> WS_FN void swap_at(Slice<T> slice, usize a, usize b) { swap(ref(slice.data[a]), ref(slice.data[b])); }

template <class T>
WS_FN Unit rotate(Slice<T> slice, usize mid) {
  reverse(part(slice, 0, mid));
  reverse(part(slice, mid, slice.len));
  return reverse(slice);
}
template <class T>
WS_FN Unit rotate_left(Slice<T> slice, usize mid, Site site) {
  if (mid > slice.len) fail(site, "assertion failed: mid <= self.len()");
  return rotate(slice, mid);
}
template <class T>
WS_FN Unit rotate_right(Slice<T> slice, usize k, Site site) {
  if (k > slice.len) fail(site, "assertion failed: k <= self.len()");
  return rotate(slice, slice.len - k);
}

// Unlike an index, this range has its end checked first.
template <class T, class R>
WS_FN Unit copy_within(Slice<T> slice, R range, usize to, Site site) {
  if constexpr (is_same<R, RangeInclusive<usize>>) {
    if (range.exhausted) return copy_within(slice, Range<usize>{range.start, range.end}, to, site);
  }
  Range<usize> from = bounds(range, slice.len);
  if (is_inclusive<R> ? from.end - 1 >= slice.len : from.end > slice.len)
    fail(site, "range end index {} out of range for slice of length {}", from.end - is_inclusive<R>, slice.len);
  if (from.start > from.end) out_of_bounds(from, slice.len, site);
  usize count = from.end - from.start;
  if (to > slice.len - count) fail(site, "dest is out of bounds");
  for (usize done = 0; done < count; done++) {
    usize i = to <= from.start ? done : count - 1 - done;
    slice.data[to + i] = slice.data[from.start + i];
  }
  return {};
}

template <class T>
WS_FN Unit swap_with_slice(Slice<T> a, Slice<T> b, Site site) {
  if (a.len != b.len) fail(site, "destination and source slices have different lengths");
  for (usize i = 0; i < a.len; i++) swap(ref(a.data[i]), ref(b.data[i]));
  return {};
}

// Up to this length std's sorts are insertion sorts too, so even the unstable one gives its order.
constexpr usize LONGEST_INSERTION_SORT = 20;

// It has no early exit, so with a constant length it unrolls and an array stays in registers.
template <class T, class Less>
WS_FN void insertion_sort(Slice<T> slice, Less& less) {
#pragma unroll
  for (usize end = 1; end < slice.len; end++) {
    bool moves = true;
#pragma unroll
    for (usize i = slice.len - 1; i > 0; i--) {
      if (i > end) continue;
      moves = moves && less(ref(slice.data[i]), ref(slice.data[i - 1]));
      if (moves) swap_at(slice, i, i - 1);
    }
  }
}

// Of two sorted runs, moves to the front the `count` elements that a stable merge puts first. Each
// part is then two sorted runs again. Where the second run starts is found anew, by its descent.
template <class T, class Less>
WS_FN void split_runs(Slice<T> runs, usize count, Less& less) {
  usize second = 1;
#pragma unroll 1
  while (second < runs.len && !less(ref(runs.data[second]), ref(runs.data[second - 1]))) second++;
  // The merge path: how many of them come from the first run.
  usize low = count > runs.len - second ? count - (runs.len - second) : 0, high = count < second ? count : second;
  while (low < high) {
    usize taken = low + (high - low) / 2;
    if (less(ref(runs.data[second + count - taken - 1]), ref(runs.data[taken]))) high = taken;
    else low = taken + 1;
  }
  // A rotation by three reversals, in little code.
  usize end = second + count - low;
#pragma unroll 1
  for (int turn = 0; turn < 3 && low < count; turn++)
#pragma unroll 1
    for (usize a = turn == 1 ? second : low, b = turn == 0 ? second : end; a + 1 < b; a++, b--) swap_at(runs, a, b - 1);
}

template <class T, class Less>
WS_FN void merge_sort(Slice<T> slice, Less& less) {
#pragma unroll 1
  for (usize run = 1; run < slice.len; run *= 2)
#pragma unroll 1
    for (usize half = run; half > 0; half /= 2)
#pragma unroll 1
      for (usize start = 0; start + half < slice.len; start += 2 * half) {
        usize end = start + 2 * half;
        split_runs(part(slice, start, end < slice.len ? end : slice.len), half, less);
      }
}

// The first steps build the heap, and the others each take its top.
template <class T, class Less>
WS_FN void heapsort(Slice<T> slice, Less& less) {
#pragma unroll 1
  for (usize step = slice.len + slice.len / 2; step-- > 0;) {
    bool builds = step >= slice.len;
    if (!builds) swap_at(slice, 0, step);
    usize node = builds ? step - slice.len : 0, len = builds ? slice.len : step;
    for (usize child = 2 * node + 1; child < len; node = child, child = 2 * node + 1) {
      if (child + 1 < len && less(ref(slice.data[child]), ref(slice.data[child + 1]))) child++;
      if (!less(ref(slice.data[node]), ref(slice.data[child]))) break;
      swap_at(slice, node, child);
    }
  }
}

template <bool STABLE, class T, class Less>
WS_FN Unit sort(Slice<T> slice, Less less) {
  // Given a plain bound on a length that is no constant, NVRTC would take seconds to unroll up to that.
  if (f32(slice.len) - 0.5f < LONGEST_INSERTION_SORT) insertion_sort(slice, less);
  else if constexpr (STABLE) merge_sort(slice, less);
  else heapsort(slice, less);
  return {};
}
template <bool STABLE, class T, class Compare>
WS_FN Unit sort_by(Slice<T> slice, Compare compare) {
  return sort<STABLE>(slice, [&](Ref<T> a, Ref<T> b) -> bool { return Ordering(compare(a, b)).tag < 0; });
}

template <class T, class InOrder>
WS_FN bool is_sorted_by(Slice<T> slice, InOrder in_order) {
  for (usize i = 1; i < slice.len; i++)
    if (!in_order(ref(slice.data[i - 1]), ref(slice.data[i]))) return false;
  return true;
}

}  // namespace ws::seq
