// Views of a slice's elements as arrays, and of arrays as their elements.

namespace ws::seq {

// By name, as Rust may have reordered the fields.
template <class A, class B>
WS_FN Tuple<A, B> pair(A first, B second) {
  Tuple<A, B> both;
  both._0 = first;
  both._1 = second;
  return both;
}

// The N elements from `start` on, which the caller knows to be there.
template <usize N, class T>
WS_FN Ref<Array<T, N>> chunk_at(Slice<T> slice, usize start) { return Ref<Array<T, N>>((Array<T, N>*)(slice.data + start)); }

template <usize N, class T>
WS_FN Option<Ref<Array<T, N>>> as_array(Slice<T> slice) {
  if (slice.len != N) return {};
  return some(chunk_at<N>(slice, 0));
}
template <usize N, bool LAST, class T>
WS_FN Option<Ref<Array<T, N>>> end_chunk(Slice<T> slice) {
  if (slice.len < N) return {};
  return some(chunk_at<N>(slice, LAST ? slice.len - N : 0));
}
template <usize N, class T>
WS_FN Option<Tuple<Ref<Array<T, N>>, Slice<T>>> split_first_chunk(Slice<T> slice) {
  if (slice.len < N) return {};
  return some(pair(chunk_at<N>(slice, 0), Slice<T>(slice.data + N, slice.len - N)));
}
template <usize N, class T>
WS_FN Option<Tuple<Slice<T>, Ref<Array<T, N>>>> split_last_chunk(Slice<T> slice) {
  if (slice.len < N) return {};
  return some(pair(Slice<T>(slice.data, slice.len - N), chunk_at<N>(slice, slice.len - N)));
}

template <usize N, class T>
WS_FN Slice<Array<T, N>> whole_chunks(Slice<T> slice) { return {(Array<T, N>*)slice.data, slice.len / (N == 0 ? 1 : N)}; }

template <usize N, bool FROM_END, class T>
WS_FN auto as_chunks(Slice<T> slice, Site site) {
  if (N == 0) fail(site, "chunk size must be non-zero");
  usize whole = whole_chunks<N>(slice).len * N, rest = slice.len - whole;
  if constexpr (FROM_END) return pair(Slice<T>(slice.data, rest), whole_chunks<N>(Slice<T>(slice.data + rest, whole)));
  else return pair(whole_chunks<N>(slice), Slice<T>(slice.data + whole, rest));
}

template <class T, usize N>
WS_FN Slice<T> as_flattened(Slice<Array<T, N>> arrays) { return {(T*)arrays.data, arrays.len * N}; }

template <class T, usize N>
WS_FN Array<Ref<T>, N> each_ref(Ref<Array<T, N>> array) {
  return Repeat<Array<Ref<T>, N>>::each([&](usize i) { return ref(as_slice(array).data[i]); });
}

}  // namespace ws::seq
