// The adaptors that change, reorder or choose among the items of one iterator.

namespace ws::iter {

template <class I, class F>
struct Map : Iterator<Map<I, F>, Returned<F, ItemOf<I>>> {
  static constexpr Access ACCESS = I::ACCESS;
  static constexpr bool COUNTED = I::COUNTED, PURE = false, FUSED = I::FUSED;
  static constexpr int LINEAR = I::LINEAR;
  I inner;
  Stored<F> f;

  WS_FN usize len() { return inner.len(); }
  template <class End> WS_FN auto at(End end, usize i) { return f(inner.at(end, i)); }

  template <class End>
  WS_FN auto step(End end) {
    auto item = inner.step(end);
    return item.is_some ? some(f(item.value)) : none<ItemOf<Map>>();
  }
  template <class End, class S>
  WS_FN bool search(End end, S stops) { return inner.search(end, [&](auto item) { return stops(f(item)); }); }
  template <class End, class V>
  WS_FN void drain(End end, V visit) { inner.drain(end, [&](auto item) { visit(f(item)); }); }
};
template <class I, class F> WS_FN Map<I, F> map(I inner, F f) { return {{}, inner, f}; }

// A `Map` about which std knows less.
template <class M>
struct Inspect : M {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = false;
};
template <class I, class F>
WS_FN auto inspect(I inner, F f) {
  auto mapped = map(inner, [f](ItemOf<I> item) mutable { return f(ref(item)), item; });
  return Inspect<decltype(mapped)>{mapped};
}

template <class I>
struct Copied : Iterator<Copied<I>, Bare<decltype(*lvalue<ItemOf<I>>())>> {
  static constexpr Access ACCESS = I::ACCESS;
  static constexpr bool COUNTED = I::COUNTED, PURE = I::PURE, FUSED = I::FUSED;
  static constexpr int LINEAR = I::LINEAR;
  I inner;

  template <class T> static WS_FN Option<T> copy(Option<Ref<T>> item) { return item.is_some ? some(*item.value) : none<T>(); }

  WS_FN usize len() { return inner.len(); }
  template <class End> WS_FN auto at(End end, usize i) { return *inner.at(end, i); }
  template <class End> WS_FN auto step(End end) { return copy(inner.step(end)); }
  template <class End> WS_FN usize advance(End end, usize n) { return inner.advance(end, n); }
  template <class End>
  WS_FN auto jump(End end, usize n) {
    if constexpr (is_back<End>) return Copied::Iterator::jump(end, n);
    else return copy(inner.jump(end, n));
  }
  template <class End, class S>
  WS_FN bool search(End end, S stops) { return inner.search(end, [&](auto item) { return stops(*item); }); }
  template <class End, class V>
  WS_FN void drain(End end, V visit) { inner.drain(end, forwarded<V>([&](auto item) { visit(*item); })); }
};
template <class I> WS_FN Copied<I> copied(I inner) { return {{}, inner}; }

template <class I>
struct Enumerate : Iterator<Enumerate<I>, Tuple<usize, ItemOf<I>>> {
  using Item = Tuple<usize, ItemOf<I>>;
  static constexpr Access ACCESS = I::ACCESS;
  static constexpr bool COUNTED = I::COUNTED, PURE = I::PURE, FUSED = I::FUSED;
  static constexpr int LINEAR = I::LINEAR;
  I inner;
  usize count;

  WS_FN usize len() { return inner.len(); }
  template <class End> WS_FN Item at(End end, usize i) { return {count + this->offset(end, i), inner.at(end, i)}; }

  template <class End>
  WS_FN Option<Item> number(End, Option<ItemOf<I>> item, usize skipped) {
    if (!item.is_some) return none<Item>();
    if constexpr (is_back<End>) return some(Item{count + inner.len(), item.value});
    else return some(Item{(count += skipped + 1) - 1, item.value});
  }
  template <class End> WS_FN auto step(End end) { return number(end, inner.step(end), 0); }
  template <class End> WS_FN auto jump(End end, usize n) { return number(end, inner.jump(end, n), n); }

  template <class End>
  WS_FN usize advance(End end, usize n) {
    usize missing = inner.advance(end, n);
    if constexpr (!is_back<End>) count += n - missing;
    return missing;
  }
  template <class End, class S>
  WS_FN bool search(End end, S stops) {
    usize after = 0;
    if constexpr (is_back<End>) after = count + inner.len();
    return inner.search(end, [&](auto item) { return stops(Item{is_back<End> ? --after : count++, item}); });
  }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if constexpr (is_back<End>) count += inner.len();
    inner.drain(end, forwarded<V>([&](auto item) { visit(Item{is_back<End> ? --count : count++, item}); }));
  }
};
template <class I> WS_FN Enumerate<I> enumerate(I inner) { return {{}, inner, 0}; }

template <class I>
struct Rev : Iterator<Rev<I>, ItemOf<I>> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::COUNTED, PURE = I::PURE, FUSED = I::FUSED;
  static constexpr int LINEAR = is_linear<I, Back> ? I::LINEAR : 0, SLOPE = -I::SLOPE;
  I inner;

  WS_FN usize len() { return inner.len(); }
  template <class End> WS_FN auto at(End, usize i) { return inner.at(typename End::Other{}, i); }
  template <class End> WS_FN auto step(End) { return inner.step(typename End::Other{}); }
  template <class End> WS_FN auto jump(End, usize n) { return inner.jump(typename End::Other{}, n); }
  template <class End> WS_FN usize advance(End, usize n) { return inner.advance(typename End::Other{}, n); }
  template <class End, class S> WS_FN bool search(End, S stops) { return inner.search(typename End::Other{}, stops); }
  template <class End, class V> WS_FN void drain(End, V visit) { inner.drain(typename End::Other{}, visit); }
};
template <class I> WS_FN Rev<I> rev(I inner) { return {{}, inner}; }

// An iterator whose closure decides how many items it has. `Self` supplies `search`.
template <class Self, class T>
struct Choosing : Iterator<Self, T> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = false, PURE = false;

  template <class End>
  WS_FN Option<T> step(End end) {
    Option<T> first{};
    this->self().search(end, [&](T item) { return first = some(item), true; });
    return first;
  }
};

template <class I, class F>
struct FilterMap : Choosing<FilterMap<I, F>, decltype(Returned<F, ItemOf<I>>::value)> {
  static constexpr bool FUSED = I::FUSED;
  I inner;
  Stored<F> f;

  template <class End, class S>
  WS_FN bool search(End end, S stops) {
    return inner.search(end, [&](auto item) {
      auto chosen = f(item);
      return chosen.is_some && stops(chosen.value);
    });
  }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    inner.drain(end, [&](auto item) {
      auto chosen = f(item);
      if (chosen.is_some) visit(chosen.value);
    });
  }
};
template <class I, class F> WS_FN FilterMap<I, F> filter_map(I inner, F f) { return {{}, inner, f}; }

template <class I, class P>
WS_FN auto filter(I inner, P keeps) {
  return filter_map(inner, [keeps](ItemOf<I> item) mutable { return Option<ItemOf<I>>{keeps(ref(item)), item}; });
}

template <class I, class P>
struct SkipWhile : Choosing<SkipWhile<I, P>, ItemOf<I>> {
  static constexpr bool FUSED = I::FUSED;
  I inner;
  Stored<P> skips;
  bool started;

  template <class S>
  WS_FN bool search(Front end, S stops) {
    return inner.search(end, [&](auto item) { return (started = started || !skips(ref(item))) && stops(item); });
  }
  template <class V>
  WS_FN void drain(Front end, V visit) {
    if (started || search(end, [&](auto item) { return visit(item), true; })) inner.drain(end, visit);
  }
};
template <class I, class P> WS_FN SkipWhile<I, P> skip_while(I inner, P skips) { return {{}, inner, skips, false}; }

template <class I, class P>
struct TakeWhile : Choosing<TakeWhile<I, P>, ItemOf<I>> {
  static constexpr bool FUSED = I::FUSED;
  I inner;
  Stored<P> keeps;
  bool ended;

  WS_FN usize most() { return inner.most(); }
  WS_FN Option<ItemOf<I>> step(Front end) {
    if (ended) return {};
    auto item = inner.step(end);
    ended = item.is_some && !keeps(ref(item.value));
    return {item.is_some && !ended, item.value};
  }
  template <class S>
  WS_FN bool search(Front end, S stops) {
    return !ended && inner.search(end, [&](auto item) { return (ended = !keeps(ref(item))) || stops(item); }) && !ended;
  }
};
template <class I, class P> WS_FN TakeWhile<I, P> take_while(I inner, P keeps) { return {{}, inner, keeps, false}; }

template <class I, class F>
struct MapWhile : Choosing<MapWhile<I, F>, decltype(Returned<F, ItemOf<I>>::value)> {
  static constexpr bool FUSED = false;
  I inner;
  Stored<F> f;

  WS_FN usize most() { return inner.most(); }
  WS_FN auto step(Front end) {
    auto item = inner.step(end);
    return item.is_some ? f(item.value) : Returned<F, ItemOf<I>>{};
  }
  template <class S>
  WS_FN bool search(Front end, S stops) {
    bool stopped = false;
    inner.search(end, [&](auto item) {
      auto mapped = f(item);
      return !mapped.is_some || (stopped = stops(mapped.value));
    });
    return stopped;
  }
};
template <class I, class F> WS_FN MapWhile<I, F> map_while(I inner, F f) { return {{}, inner, f}; }

template <class S, class I, class F>
WS_FN auto scan(I inner, Bare<S> state, F f) {
  return map_while(inner, [state, f](ItemOf<I> item) mutable { return f(ref(state), item); });
}

}  // namespace ws::iter

