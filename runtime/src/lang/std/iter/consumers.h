// The methods that drive an iterator.

namespace ws::iter {

// Runs a `&mut self` method. A range is its own iterator in Rust, so it gets the progress back.
template <class I, class F>
WS_FN auto drive(Ref<I> place, Site site, F method) {
  if constexpr (is_iterator<I>) {
    return method(*place);
  } else {
    auto items = into_iter(*place, site);
    auto result = method(items);
    *place = items.range;
    return result;
  }
}

template <class End, class I>
WS_FN auto next(Ref<I> place, Site site) { return drive(place, site, [](auto& items) { return items.step(End{}); }); }
template <class End, class I>
WS_FN auto nth(Ref<I> place, usize n, Site site) {
  return drive(place, site, [n](auto& items) { return items.jump(End{}, n); });
}

template <class End, class I, class F>
WS_FN auto find_map(Ref<I> place, F f, Site site) {
  return drive(place, site, [&](auto& items) {
    Returned<F, ItemOf<Bare<decltype(items)>>> found{};
    items.search(End{}, [&](auto item) { return (found = f(item)).is_some; });
    return found;
  });
}
template <class End, class I, class P>
WS_FN auto find(Ref<I> place, P matches, Site site) {
  return find_map<End>(place, [&](auto item) { return Option<decltype(item)>{matches(ref(item)), item}; }, site);
}
template <class End, class I, class P>
WS_FN Option<usize> position(Ref<I> place, P matches, Site site) {
  usize index = 0;
  if constexpr (is_back<End>) index = into_iter(*place, site).len();
  auto test = [&](auto item) { return Option<usize>{matches(item), is_back<End> ? --index : index++}; };
  return find_map<End>(place, test, site);
}
template <class I, class P>
WS_FN bool any(Ref<I> place, P matches, Site site) { return position<Front>(place, matches, site).is_some; }
template <class I, class P>
WS_FN bool all(Ref<I> place, P matches, Site site) {
  return !any(place, [&](auto item) { return !matches(item); }, site);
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

template <class I>
WS_FN usize count(I items) {
  if constexpr (is_settleable<I>) return items.len();
  else return fold(items, usize(0), [](usize total, auto) { return total + 1; });
}
template <class I>
WS_FN auto last(I items) {
  if constexpr (is_settleable<I>) return items.len() != 0 ? some(items.at(Back{}, 0)) : none<ItemOf<I>>();
  else return fold(items, none<ItemOf<I>>(), [](auto, auto item) { return some(item); });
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

// The order of scalars, and of tuples of them.
template <class T>
WS_FN Ordering compare_keys(const T& a, const T& b) {
  if constexpr (is_reference<T>) {
    return compare_keys(*a, *b);
  } else if constexpr (requires { a._1; }) {
    Ordering order = compare_keys(a._0, b._0);
    if (order.tag == 0) order = compare_keys(a._1, b._1);
    if constexpr (requires { a._2; })
      if (order.tag == 0) order = compare_keys(a._2, b._2);
    return order;
  } else {
    return compare(a, b);
  }
}

template <Extreme WANTED, class I>
WS_FN auto extreme(I items) { return extreme_by<WANTED>(items, [](auto a, auto b) { return compare_keys(a, b); }); }

template <class K, class T> struct Keyed { K key; T item; };

template <Extreme WANTED, class I, class F>
WS_FN Option<ItemOf<I>> extreme_by_key(I items, F key) {
  using Entry = Keyed<Returned<F, Ref<ItemOf<I>>>, ItemOf<I>>;
  auto entries = map(items, [&](ItemOf<I> item) { return Entry{key(ref(item)), item}; });
  auto best = extreme_by<WANTED>(entries, [](Ref<Entry> a, Ref<Entry> b) { return compare_keys((*a).key, (*b).key); });
  return {best.is_some, best.value.item};
}

}  // namespace ws::iter

