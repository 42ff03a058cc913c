// The methods that drive an iterator.

namespace ws::iter {

template <class End, class I, class F>
WS_FN auto find_map(I items, F f) {
  Returned<F, ItemOf<I>> found{};
  items.search(End{}, [&](auto item) { return (found = f(item)).is_some; });
  return found;
}
template <class End, class I, class P>
WS_FN auto find(I items, P matches) {
  return find_map<End>(items, [&](auto item) { return Option<decltype(item)>{matches(ref(item)), item}; });
}
template <class End, class I, class P>
WS_FN Option<usize> position(I items, P matches) {
  usize index = 0;
  if constexpr (is_back<End>) index = items.len();
  return find_map<End>(items, [&](auto item) { return Option<usize>{matches(item), is_back<End> ? --index : index++}; });
}
template <class I, class P> WS_FN bool any(I items, P matches) { return position<Front>(items, matches).is_some; }
template <class I, class P> WS_FN bool all(I items, P matches) { return !any(items, [&](auto item) { return !matches(item); }); }

template <class I, class P>
WS_FN bool is_sorted_by(I items, P in_order) {
  auto last = items.step(Front{});
  return !last.is_some || all(items, [&](auto item) { return in_order(ref(last.value), ref(item)) && (last.value = item, true); });
}

// `output` gives the value in an `Option` or a `Result`, if it has one, and `wrap` makes one of a value.
template <class T, class I, class F, class Output, class Wrap>
WS_FN auto try_fold(I items, Bare<T> total, F f, Output output, Wrap wrap) {
  auto result = wrap(total);
  items.search(Front{}, [&](auto item) {
    auto next = output(result = f(total, item));
    return total = next.value, !next.is_some;
  });
  return result;
}
template <class I, class F, class Output, class Wrap>
WS_FN auto try_for_each(I items, F f, Output output, Wrap wrap) {
  return try_fold<Unit>(items, {}, [&](Unit, auto item) { return f(item); }, output, wrap);
}

template <class I, class F>
WS_FN Unit for_each(I items, F f) {
  items.drain(Front{}, [&](auto item) { f(item); });
  return {};
}
template <class T, class I, class F>
WS_FN T fold(I items, T total, F f) {
  items.drain(Front{}, [&](auto item) { total = f(total, item); });
  return total;
}
template <class I, class F>
WS_FN auto reduce(I items, F f) {
  auto first = items.step(Front{});
  return first.is_some ? some(fold(items, first.value, f)) : first;
}

template <class I, class V> WS_FN void exhaust(I items, V visit) { items.drain(Front{}, Exhausting<V>{visit}); }

template <class I>
WS_FN usize count(I items) {
  usize total = 0;
  if constexpr (is_settleable<I>) total = items.len();
  else exhaust(items, [&](auto) { total++; });
  return total;
}
template <class I>
WS_FN Option<ItemOf<I>> last(I items) {
  Option<ItemOf<I>> latest{};
  if constexpr (!is_settleable<I>) exhaust(items, [&](auto item) { latest = some(item); });
  else if (items.len() != 0) latest = some(items.at(Back{}, 0));
  return latest;
}

// A float sum starts at -0.0, and f16 and bf16 are rounded only at the end.
template <class T, class I>
WS_FN T sum(I items, Site site) {
  using Total = num::Wide<T>;
  return num::narrow<T>(fold(items, Total(-0.0), [site](Total total, auto item) {
    if constexpr (is_int<T>) return add(total, T(peel(item)), site);
    else return total + num::widen(peel(item));
  }));
}
template <class T, class I>
WS_FN T product(I items, Site site) {
  using Total = num::Wide<T>;
  return num::narrow<T>(fold(items, Total(1), [site](Total total, auto item) {
    if constexpr (is_int<T>) return mul(total, T(peel(item)), site);
    else return total * num::widen(peel(item));
  }));
}

// Of equal items, the least is the first and the greatest is the last.
enum Extreme { LEAST, GREATEST };

template <Extreme WANTED, class I, class F>
WS_FN auto extreme_by(I items, F order) {
  return reduce(items, [&](auto best, auto item) {
    return (order(ref(best), ref(item)).tag > 0) == (WANTED == GREATEST) ? best : item;
  });
}

template <class K, class T> struct Keyed { K key; T item; };

template <Extreme WANTED, class I, class F, class C>
WS_FN Option<ItemOf<I>> extreme_by_key(I items, F key, C order) {
  using Entry = Keyed<Returned<F, Ref<ItemOf<I>>>, ItemOf<I>>;
  auto entries = map(items, [&](ItemOf<I> item) { return Entry{key(ref(item)), item}; });
  auto best = extreme_by<WANTED>(entries, [&](Ref<Entry> a, Ref<Entry> b) { return order(ref((*a).key), ref((*b).key)); });
  return {best.is_some, best.value.item};
}

}  // namespace ws::iter

